#include "store/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"

namespace ssvm::h5 {
namespace {

/// Throws the innermost cause on HDF5's error stack.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause = "HDF5 failed";
  const auto note = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, note, &cause);
  if (cause.starts_with("memory allocation failed")) throw std::bad_alloc();
  constexpr std::string_view quoted_errno = "error message = '";
  if (const std::size_t at = cause.find(quoted_errno); at != std::string::npos) {
    cause.erase(0, at + quoted_errno.size());
    cause.resize(std::min(cause.find('\''), cause.size()));
  }
  throw std::runtime_error(cause);
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ != H5I_INVALID_HID) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  /// On a full disk, writes succeed and only closing fails.
  void close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

/// Some builds of HDF5 are not thread-safe, so each use of a file holds this from before its first call.
std::unique_lock<std::recursive_mutex> enter_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // Or the library crashes at exit after a failed close. Even a flag such as H5F_ACC_TRUNC would start it too soon.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

Handle access_list() {
  Handle list(H5Pcreate(H5P_FILE_ACCESS));
  // In older formats the index of chunks has no checksum, and a damaged one reads as zeros.
  checked(H5Pset_libver_bounds(list, H5F_LIBVER_V110, H5F_LIBVER_V110));
  checked(H5Pset_file_locking(list, false, true));  // files are replaced, never changed
  return list;
}

/// Under the usual driver, HDF5 would share a file that h5py has open in this process, and refuse our settings.
Handle reading_list() {
  Handle list = access_list();
  checked(H5Pset_fapl_stdio(list));
  return list;
}

template <class T>
hid_t native_type() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 8 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  return sizeof(T) == 8 ? H5T_NATIVE_UINT64 : H5T_NATIVE_UINT32;
}

Handle text_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, width));
  checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

std::size_t width_of(std::span<const std::string> texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  return width;
}

std::size_t fixed_text_width(hid_t type) {
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) fail("a text is not of fixed length");
  return H5Tget_size(type);
}

bool is_mostly_zeros(const void* bytes, std::size_t size) {
  constexpr std::size_t worth_packing = 1 << 16;
  const std::span all(static_cast<const char*>(bytes), size);
  return size >= worth_packing && 2 * static_cast<std::size_t>(std::ranges::count(all, 0)) > size;
}

void write_dataset(hid_t group, const std::string& name, hid_t type, const Dimensions& dimensions, const void* bytes) {
  const std::vector<hsize_t> extent(dimensions.begin(), dimensions.end());
  const Handle space(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  const bool empty = std::ranges::count(extent, 0) > 0;
  if (!empty) {
    // Chunks of up to a megabyte, in equal parts, since a partly filled one takes its full size.
    std::vector<hsize_t> chunk = extent;
    hsize_t room = std::max<hsize_t>((1U << 20U) / H5Tget_size(type), 1);
    for (std::size_t axis = chunk.size(); axis-- > 0; room = std::max<hsize_t>(room / chunk[axis], 1)) {
      const hsize_t parts = (extent[axis] + room - 1) / room;
      chunk[axis] = (extent[axis] + parts - 1) / parts;
    }
    checked(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    // The weights of rare features are mostly 0, and texts are padded. Other numbers would hardly shrink.
    if (is_mostly_zeros(bytes, H5Tget_size(type) * H5Sget_simple_extent_npoints(space)))
      checked(H5Pset_deflate(properties, 1));
    checked(H5Pset_fletcher32(properties));
  }
  Handle dataset(H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  if (!empty) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes));
  dataset.close();
}

/// A link to another file would make a model read whatever it names.
void require_own_link(hid_t group, const std::string& name) {
  H5L_info_t link{};
  if (H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_HARD)
    fail("'{}' is missing", name);
}

Handle open_dataset(hid_t group, const std::string& name) {
  require_own_link(group, name);
  return Handle(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
}

/// The number of items, which must all be in the file: a lost chunk would read as zeros.
std::size_t stored_count(hid_t dataset) {
  const auto count = static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))));
  if (count > 0 && H5Dget_storage_size(dataset) == 0) fail("an array has no data");
  return count;
}

Value read_attribute(hid_t attribute) {
  const Handle type(H5Aget_type(attribute));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) return "";
  if (H5Tget_class(type) != H5T_STRING) {
    double number = 0;
    checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, &number));
    return number;
  }
  if (H5Tis_variable_str(type) != 0) return "";  // a note that someone added
  std::string text(H5Tget_size(type), '\0');
  checked(H5Aread(attribute, type, text.data()));
  return text.substr(0, text.find('\0'));
}

void write_attribute(hid_t group, const std::string& name, hid_t type, const void* bytes) {
  const Handle attribute(
      H5Acreate2(group, name.c_str(), type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, bytes));
}

}  // namespace

Group::Group(std::int64_t id)
    : id_(new hid_t(checked(id)), [](const hid_t* held) {
        H5Gclose(*held);
        delete held;
      }) {}

Group Group::create(const std::string& name) const {
  return Group(H5Gcreate2(*id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Group Group::open(const std::string& name) const {
  require_own_link(*id_, name);
  return Group(H5Gopen2(*id_, name.c_str(), H5P_DEFAULT));
}

bool Group::has(const std::string& name) const { return checked(H5Lexists(*id_, name.c_str(), H5P_DEFAULT)) > 0; }

std::vector<std::string> Group::children() const {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(*id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
  return names;
}

void Group::set(const std::string& name, const Value& value) const {
  if (const auto* const text = std::get_if<std::string>(&value)) {
    write_attribute(*id_, name, text_type(std::max<std::size_t>(text->size(), 1)), text->c_str());
  } else {
    write_attribute(*id_, name, H5T_NATIVE_DOUBLE, &std::get<double>(value));
  }
}

void Group::set_all(const Settings& values) const {
  for (const auto& [name, value] : values) set(name, value);
}

Settings Group::attributes() const {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5A_info_t* /*about*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  // In the order of names, HDF5 1.10 builds a table first, and crashes when a checksum fails meanwhile.
  checked(H5Aiterate2(*id_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
  Settings values;
  for (const std::string& name : names) values[name] = read_attribute(Handle(H5Aopen(*id_, name.c_str(), H5P_DEFAULT)));
  return values;
}

template <class T>
void Group::write(const std::string& name, const std::vector<T>& values, Dimensions dimensions) const {
  if (dimensions.empty()) dimensions = {values.size()};
  write_dataset(*id_, name, native_type<T>(), dimensions, values.data());
}

template <class T>
std::vector<T> Group::read(const std::string& name) const {
  const Handle dataset = open_dataset(*id_, name);
  std::vector<T> values(stored_count(dataset));
  if (!values.empty()) checked(H5Dread(dataset, native_type<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

template void Group::write(const std::string&, const std::vector<double>&, Dimensions) const;
template void Group::write(const std::string&, const std::vector<std::uint32_t>&, Dimensions) const;
template void Group::write(const std::string&, const std::vector<std::uint64_t>&, Dimensions) const;
template void Group::write(const std::string&, const std::vector<float>&, Dimensions) const;
template std::vector<float> Group::read(const std::string&) const;
template std::vector<double> Group::read(const std::string&) const;
template std::vector<std::uint32_t> Group::read(const std::string&) const;
template std::vector<std::uint64_t> Group::read(const std::string&) const;

Dimensions Group::dimensions(const std::string& name) const {
  const Handle space(H5Dget_space(open_dataset(*id_, name)));
  std::vector<hsize_t> extent(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  return {extent.begin(), extent.end()};
}

void Group::write_texts(const std::string& name, std::span<const std::string> texts) const {
  const std::size_t width = width_of(texts);
  std::string bytes(width * texts.size(), '\0');
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i].copy(&bytes[i * width], width);
  write_dataset(*id_, name, text_type(width), {texts.size()}, bytes.data());
}

std::vector<std::string> Group::read_texts(const std::string& name) const {
  const Handle dataset = open_dataset(*id_, name);
  const Handle type(H5Dget_type(dataset));
  const std::size_t width = fixed_text_width(type);
  std::string bytes(width * stored_count(dataset), '\0');
  if (!bytes.empty()) checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  std::vector<std::string> texts;
  for (std::size_t at = 0; at < bytes.size(); at += width) texts.emplace_back(&bytes[at], strnlen(&bytes[at], width));
  return texts;
}

void Group::write_table(const std::string& name, std::span<const Column> columns, std::size_t rows) const {
  std::vector<std::size_t> offsets{0};
  for (const Column& column : columns) {
    offsets.push_back(offsets.back() + (column.texts.empty() ? sizeof(double) : width_of(column.texts)));
  }
  const Handle type(H5Tcreate(H5T_COMPOUND, offsets.back()));
  std::string bytes(rows * offsets.back(), '\0');
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const Column& column = columns[c];
    const std::size_t width = offsets[c + 1] - offsets[c];
    const Handle member = column.texts.empty() ? Handle(H5Tcopy(H5T_NATIVE_DOUBLE)) : text_type(width);
    checked(H5Tinsert(type, column.name.c_str(), offsets[c], member));
    for (std::size_t r = 0; r < rows; ++r) {
      char* const cell = &bytes[r * offsets.back() + offsets[c]];
      if (column.texts.empty()) {
        std::memcpy(cell, &column.numbers[r], width);
      } else {
        column.texts[r].copy(cell, width);
      }
    }
  }
  write_dataset(*id_, name, type, {rows}, bytes.data());
}

namespace {

/// A results folder's trials/ID.h5 is named by a hash. It is ssvm's even if too damaged to say so, and is trained anew.
bool is_named_as_trial(const std::filesystem::path& path) {
  constexpr std::size_t digits_of_id = 12;
  const std::string id = path.stem();
  return path.parent_path().filename() == "trials" && id.size() == digits_of_id &&
         id.find_first_not_of("0123456789abcdef") == std::string::npos;
}

FileKind file_kind(const std::string& kind) {
  return {kind + " file", [kind](const std::filesystem::path& path) {
            return (kind == "trial" && is_named_as_trial(path)) || kind_of(path) == kind;
          }};
}

}  // namespace

void write_file(const std::filesystem::path& path, const std::string& kind,
                const std::function<void(const Group&)>& fill) {
  write_whole(path, file_kind(kind), [&](const std::string& draft) {
    const auto lock = enter_library();
    Handle file(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_list()));
    write_attribute(file, "format_version", H5T_NATIVE_INT, &format_version);
    {
      const Group root(H5Gopen2(file, "/", H5P_DEFAULT));
      root.set("ssvm_file", kind);
      fill(root);
    }
    file.close();
  });
}

void read_file(const std::filesystem::path& path, const std::string& kind,
               const std::function<void(const Group&)>& take) {
  if (!std::filesystem::is_regular_file(path)) refuse("{}: there is no such file", path.string());
  try {
    const auto lock = enter_library();
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, reading_list()));
    const Group root(H5Gopen2(file, "/", H5P_DEFAULT));
    const Settings about = root.attributes();
    if (about.text("ssvm_file") != kind) refuse("{}: this HDF5 file is not an ssvm {} file", path.string(), kind);
    if (about.number("format_version") > format_version) {
      refuse("{}: its format version is {}, and this ssvm reads up to {}; use a newer ssvm", path.string(),
             about.text("format_version"), format_version);
    }
    take(root);
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    refuse("{}: the file is damaged, or is not an ssvm {} file ({})", path.string(), kind, error.what());
  }
}

std::string kind_of(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  try {
    const auto lock = enter_library();
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, reading_list()));
    return Group(H5Gopen2(file, "/", H5P_DEFAULT)).attributes().text("ssvm_file");
  } catch (const std::runtime_error&) {
    return {};
  }
}

void require_replaceable(const std::filesystem::path& path, const std::string& kind) {
  ssvm::require_replaceable(path, file_kind(kind));
}

}  // namespace ssvm::h5
