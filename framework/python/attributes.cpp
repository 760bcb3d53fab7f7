// Reads features as python-crfsuite does, so that their names are those of a CRFsuite file.
#include "python/binding.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace ssvm::python {
namespace {

bool is_text(py::handle value) { return py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value); }
bool is_list(py::handle value) { return py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value); }
bool is_array(py::handle value) { return py::hasattr(value, "ndim") && value.attr("ndim").cast<int>() > 0; }
bool is_number(py::handle value) { return !is_text(value) && !is_array(value) && py::hasattr(value, "__float__"); }

class AttributeReader {
 public:
  explicit AttributeReader(int rules) : spells_everything_(rules < 3) {}

  LentRows read(const py::iterable& examples) && {
    for (const py::handle example : examples) {
      for (const py::handle line : example) {
        row_.clear();
        add_line(line);
        rows_.add(row_);
      }
      ++example_;
    }
    return {std::move(rows_).finish(), py::none(), std::make_shared<FeatureNames>(std::move(names_))};
  }

 private:
  void add_line(py::handle line) {
    if (py::isinstance<py::dict>(line)) return add(line);
    if (!is_list(line) && !py::isinstance<py::set>(line)) reject("a dict of features, or a list of attributes", line);
    for (const py::handle attribute : line) {
      if (!is_text(attribute)) reject("a text as an attribute", attribute);
      add(attribute);
    }
  }

  /// Under the name so far.
  void add(py::handle value) {
    if (is_text(value)) {
      under(value, [&] { add_feature(1); });
    } else if (py::isinstance<py::float_>(value) || py::isinstance<py::int_>(value)) {
      add_feature(value.cast<double>());
    } else if (py::isinstance<py::dict>(value)) {
      for (const auto entry : py::reinterpret_borrow<py::dict>(value)) under(entry.first, [&] { add(entry.second); });
    } else {
      add_other(value);
    }
  }

  void add_other(py::handle value) {
    if (is_vector(value)) {
      std::size_t place = 0;
      for (const py::handle member : value) under(py::int_(place++), [&] { add(member); });
    } else if (is_list(value) || py::isinstance<py::set>(value)) {
      for (const py::handle member : value) under(member, [&] { add_feature(1); });
    } else if (py::hasattr(value, "__float__")) {
      add_feature(value.cast<double>());
    } else {
      reject("a number or a text as the feature '" + name_ + "'", value);
    }
  }

  bool is_vector(py::handle value) const {
    if (spells_everything_) return false;
    if (!is_list(value)) return is_array(value);
    return std::all_of(value.begin(), value.end(), is_number);
  }

  /// Does the work with the key at the end of the name.
  template <class Work>
  void under(py::handle key, const Work& work) {
    const std::size_t length = name_.size();
    if (length > 0) name_ += ':';
    const bool is_bytes = py::isinstance<py::bytes>(key) && !spells_everything_;
    const py::str text(is_bytes ? key.attr("decode")() : py::reinterpret_borrow<py::object>(key));
    Py_ssize_t size = 0;
    const char* const utf8 = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (utf8 == nullptr) throw py::error_already_set();
    name_.append(utf8, size);
    work();
    name_.resize(length);
  }

  void add_feature(double value) {
    row_.push_back({hash(name_), value});
    names_.try_emplace(row_.back().id, name_);
  }

  [[noreturn]] void reject(const std::string& wanted, py::handle value) const {
    throw py::type_error(
        fmt::format("example {}: expected {}, not {}", example_, wanted, Py_TYPE(value.ptr())->tp_name));
  }

  bool spells_everything_;  // as str() does, for a model of version 2
  RowCollector rows_;
  std::vector<Feature> row_;
  std::string name_;
  FeatureNames names_;
  std::size_t example_ = 0;
};

}  // namespace

LentRows rows_of_attributes(const py::iterable& examples, int rules) { return AttributeReader(rules).read(examples); }

}  // namespace ssvm::python
