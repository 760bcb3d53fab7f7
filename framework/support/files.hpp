#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace ssvm {

std::string read_bytes(const std::filesystem::path& path);

/// Whether nothing is there. A path that cannot be followed for another reason is left for its reader to explain.
bool is_absent(const std::filesystem::path& path);
/// Whether nothing is there, or only an empty file such as mktemp makes.
bool is_vacant(const std::filesystem::path& path);
[[noreturn]] void refuse_to_replace(const std::filesystem::path& path, std::string_view what);

/// Replaces the file whole or not at all, whatever becomes of the process or the disk.
void write_whole(const std::filesystem::path& path, std::string_view bytes);
/// Likewise, for a writer that makes the file at the path that it is given, or throws.
void write_whole(const std::filesystem::path& path, const std::function<void(const std::string&)>& write);

}  // namespace ssvm
