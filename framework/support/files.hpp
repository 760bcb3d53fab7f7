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
/// Whether it is a plain file with these first bytes.
bool starts_with(const std::filesystem::path& file, std::string_view bytes);

/// A kind of file that ssvm writes. Each writer must name one, so that none can replace another program's file.
struct FileKind {
  std::string name;                                          // as in "... is not an ssvm report"
  std::function<bool(const std::filesystem::path&)> is_own;  // whether ssvm wrote this plain file, as one of the kind
};

/// Whether the path is vacant, or holds a file of this kind that ssvm wrote.
bool is_replaceable(const std::filesystem::path& path, const FileKind& kind);
/// Refuses any other path. Writing does so too, but a command should not wait until its work is done.
void require_replaceable(const std::filesystem::path& path, const FileKind& kind);

/// Replaces the file whole or not at all, whatever becomes of the process or the disk, and only if it is replaceable.
void write_whole(const std::filesystem::path& path, const FileKind& kind, std::string_view bytes);
/// Likewise, for a writer that makes the file at the path that it is given, or throws.
void write_whole(const std::filesystem::path& path, const FileKind& kind,
                 const std::function<void(const std::string&)>& write);

}  // namespace ssvm
