#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/registry.hpp"
#include "model/mismatch.hpp"
#include "settings/experiment.hpp"
#include "support/error.hpp"
#include "support/interrupts.hpp"
#include "support/note.hpp"

namespace ssvm::cli {

namespace exit_status {
inline constexpr int done = 0;
inline constexpr int failed = 1;
inline constexpr int bad_input = exit_on_bad_input;
inline constexpr int interrupted = exit_on_interrupt;
}  // namespace exit_status

/// A parsed command line: the values of each operand and flag that was given, by name.
struct Arguments {
  bool has(const std::string& name) const { return values.contains(name); }
  std::string one(const std::string& name, const std::string& fallback = {}) const {
    return has(name) ? values.at(name).back() : fallback;
  }
  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values.at(name) : std::vector<std::string>();
  }
  /// Refuses what is not a whole number from 1 to `most`.
  std::size_t count(const std::string& name, std::size_t most = 1'000'000) const;

  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> words;  // as typed, after the program's name
};

struct Flag {
  const char* name;   // "out", or "output,o"
  const char* value;  // its placeholder; null for a switch
  const char* help;   // null hides it
};

struct Command {
  const char* name;
  std::vector<const char*> operands;  // the last takes one or more values if it ends in ...
  const char* summary;
  std::vector<Flag> flags;
  int (*run)(const Arguments&);
};

inline constexpr Flag set_flag{"set", "SECTION.KEY=VALUE", "set a key; a comma list sweeps it"};
inline constexpr Flag threads_flag{"threads", "N", "use N threads (default: all cores)"};
inline constexpr Flag plugin_dir_flag{"plugin-dir", "DIR", "look for plugins in DIR first"};

Command run_command();
Command train_command();
Command predict_command();
Command compare_command();
Command export_command();
Command show_command();
Command report_command();
Command keys_command();
Command plugin_list_command();
Command plugin_new_command();
Command plugin_check_command();

/// Writes to standard output, and throws if that fails.
void print(std::string_view text);
/// Writes each as a line on standard error.
void tell(const std::vector<std::string>& messages);
/// Likewise, and says which are warnings.
void tell_notes(const Notes& notes);

inline constexpr Flag if_mismatch_flag{"if-mismatch", "stop|warn",
                                       "where DATA is plainly not like the training data (default: stop)"};
IfMismatch if_mismatch(const Arguments& arguments);

/// The plugins, with a message for each library that was rejected.
Registry find_plugins(const Arguments& arguments);
/// The experiment with each --set applied.
Experiment with_overrides(Experiment experiment, const Arguments& arguments);

}  // namespace ssvm::cli
