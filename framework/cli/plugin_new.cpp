#include <algorithm>
#include <map>

#include "cli/command.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string text, std::string_view mark, const std::string& value) {
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size()))
    text.replace(at, mark.size(), value);
  return text;
}

int scaffold(const Arguments& arguments) {
  const std::string kind = arguments.one("KIND");
  const fs::path folder = arguments.one("NAME");
  const std::string name = folder.filename();
  const bool is_structure = kind == "structure";  // features with an oracle of their own
  if (!is_structure && std::ranges::count(plugin_kinds, kind) == 0)
    refuse("the kind is {}, but must be one of: {}, structure", cite(kind), join(plugin_kinds));
  if (!is_plain_name(name) || lower_case(name) == "auto")
    refuse("{} cannot name a plugin: use letters, digits, - and _", cite(name));
  if (fs::exists(folder) && !fs::is_directory(folder)) refuse("{} is not a folder", folder.string());

  const fs::path templates = installed("share/ssvm/scaffold");
  // A bracket argument holds any path as it is.
  const std::string prefix = "[==[" + installed("").string() + "]==]";
  std::map<fs::path, std::string> files;
  for (const auto& [from, to] : std::initializer_list<std::pair<std::string, std::string>>{
           {kind + ".cpp", name + ".cpp"},
           {"CMakeLists.txt.in", "CMakeLists.txt"},
           {"experiment.ini", "experiment.ini"},
           {is_structure ? "links.txt" : "data.txt", "data.txt"}}) {
    files[folder / to] = replaced(
        replaced(replaced(read_bytes(templates / from), "@KIND@", is_structure ? "features" : kind), "@NAME@", name),
        "@PREFIX@", prefix);
  }
  // Once it has been edited, a file is the user's.
  const FileKind untouched{"scaffold as it was made",
                           [&](const fs::path& file) { return read_bytes(file) == files.at(file); }};
  for (const auto& [file, text] : files) require_replaceable(file, untouched);
  fs::create_directories(folder);
  for (const auto& [file, text] : files) write_whole(file, untouched, text);
  print(
      fmt::format("Made {0}/. Edit {1}.cpp, then:\n\n"
                  "  cd {0}\n"
                  "  cmake -B build && cmake --build build\n"
                  "  ssvm plugin check experiment.ini --plugin-dir build\n"
                  "  ssvm run experiment.ini --plugin-dir build\n",
                  folder.string(), name));
  return exit_status::done;
}

}  // namespace

Command plugin_new_command() {
  return {"plugin new", {"KIND", "NAME"}, "start a plugin: features, loss, oracle, kernel or structure", {}, scaffold};
}

}  // namespace ssvm::cli
