#include "support/files.hpp"

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "support/error.hpp"

namespace ssvm {

std::string read_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) refuse("{}: {}", path.string(), error.message());
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    refuse("{}: {}", path.string(), std::generic_category().message(errno));
  }
  return bytes;
}

bool is_absent(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found;
}

bool is_vacant(const std::filesystem::path& path) {
  return !std::filesystem::exists(path) || (std::filesystem::is_regular_file(path) && std::filesystem::is_empty(path));
}

bool starts_with(const std::filesystem::path& file, std::string_view bytes) {
  std::string first(bytes.size(), '\0');
  return std::filesystem::is_regular_file(file) &&
         std::ifstream(file, std::ios::binary).read(first.data(), std::ssize(first)) && first == bytes;
}

bool is_replaceable(const std::filesystem::path& path, const FileKind& kind) {
  return is_vacant(path) || (std::filesystem::is_regular_file(path) && kind.is_own(path));
}

void require_replaceable(const std::filesystem::path& path, const FileKind& kind) {
  if (is_replaceable(path, kind)) return;
  refuse("{} is not an ssvm {}, and will not be replaced; move it away, or write elsewhere", path.string(), kind.name);
}

void write_whole(const std::filesystem::path& path, const FileKind& kind,
                 const std::function<void(const std::string&)>& write) {
  require_replaceable(path, kind);
  // A random name, since processes on several machines may share the folder.
  const std::string draft = fmt::format("{}.{:08x}.part", path.string(), std::random_device()());
  const auto require = [](bool done) {
    if (!done) throw std::system_error(errno, std::generic_category());
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft.c_str(), "wxe"), std::fclose);
  try {
    require(file != nullptr);
    write(draft);
    require(fsync(fileno(file.get())) == 0);
    require(std::rename(draft.c_str(), path.c_str()) == 0);
  } catch (const std::exception& error) {
    std::remove(draft.c_str());
    fail("cannot write {}: {}", path.string(), cause_of(error));
  }
}

void write_whole(const std::filesystem::path& path, const FileKind& kind, std::string_view bytes) {
  write_whole(path, kind, [&](const std::string& draft) {
    std::ofstream file(draft, std::ios::binary);
    file.write(bytes.data(), std::ssize(bytes)).flush();
    if (!file) throw std::system_error(errno, std::generic_category());
  });
}

}  // namespace ssvm
