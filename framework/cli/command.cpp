#include "cli/command.hpp"

#include <cstdio>
#include <ssvm/labels.hpp>
#include <system_error>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm::cli {

std::size_t Arguments::count(const std::string& name, std::size_t most) const {
  const double number = to_number(one(name)).value_or(0);
  if (number < 1 || number > static_cast<double>(most) || number != std::floor(number))
    refuse("--{} must be a whole number from 1 to {}", name, most);
  return static_cast<std::size_t>(number);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write the output: {}", std::generic_category().message(errno));
  }
}

void tell(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) std::fprintf(stderr, "%s\n", message.c_str());
}

void tell_notes(const Notes& notes) {
  for (const Note& note : notes) tell({(note.level == Note::Level::warning ? "warning: " : "") + note.text});
}

IfMismatch if_mismatch(const Arguments& arguments) {
  const std::string word = arguments.one(if_mismatch_flag.name, "stop");
  const std::optional<IfMismatch> response = value_named(if_mismatch_names, word);
  if (!response) refuse("--if-mismatch is {}, but must be stop or warn", cite(word));
  return *response;
}

Registry find_plugins(const Arguments& arguments) {
  Registry registry(arguments.all("plugin-dir"));
  tell(registry.rejections());
  return registry;
}

Experiment with_overrides(Experiment experiment, const Arguments& arguments) {
  for (const std::string& flag : arguments.all("set")) experiment.set(flag);
  return experiment;
}

}  // namespace ssvm::cli
