#include <algorithm>
#include <boost/program_options.hpp>
#include <csignal>

#include "cli/command.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

namespace po = boost::program_options;

std::vector<Command> commands() {
  return {run_command(),         train_command(),      predict_command(),     compare_command(),
          export_command(),      show_command(),       report_command(),      keys_command(),
          plugin_list_command(), plugin_new_command(), plugin_check_command()};
}

std::string synopsis(const Command& command) {
  std::string text = fmt::format("ssvm {}", command.name);
  for (const char* operand : command.operands) text += fmt::format(" {}", operand);
  return text;
}

std::string overview() {
  std::string text = "ssvm: experiments with structured-output SVMs\n\n";
  for (const Command& command : commands()) text += fmt::format("  {:<43} {}\n", synopsis(command), command.summary);
  return text + "\nEach command takes --help. ssvm --version prints the version.\n";
}

std::string help(const Command& command) {
  std::string text = fmt::format("Usage: {} [FLAG]...\n\n{}\n\n", synopsis(command), command.summary);
  for (const auto& [names, value, about] : command.flags) {
    const std::string name = names;
    const std::size_t comma = name.find(',');
    const std::string spelling =
        fmt::format("{}--{} {}", comma == std::string::npos ? "" : "-" + name.substr(comma + 1) + ", ",
                    name.substr(0, comma), value != nullptr ? value : "");
    if (about != nullptr) text += fmt::format("  {:<28}{}\n", spelling, about);
  }
  return text;
}

Arguments parse(const Command& command, const std::vector<std::string>& line) {
  po::options_description known;
  known.add_options()("help,h", "");
  for (const Flag& flag : command.flags) {
    if (flag.value != nullptr) {
      known.add_options()(flag.name, po::value<std::string>(), "");
    } else {
      known.add_options()(flag.name, "");
    }
  }
  Arguments arguments{{}, line};
  std::vector<std::string> operands;
  try {
    po::command_line_parser parser(std::vector(line.begin() + std::ssize(words(command.name)), line.end()));
    parser.options(known).style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing);
    for (const po::option& option : parser.run().options) {
      std::vector<std::string>& values = option.string_key.empty() ? operands : arguments.values[option.string_key];
      values.push_back(option.value.empty() ? "" : option.value[0]);
    }
  } catch (const po::error& error) {
    refuse("{}; see ssvm {} --help", error.what(), command.name);
  }
  if (arguments.has("help")) return arguments;
  const std::size_t wanted = command.operands.size();
  const bool takes_more = wanted > 0 && std::string_view(command.operands.back()).ends_with("...");
  if (operands.size() < wanted || (operands.size() > wanted && !takes_more))
    refuse("expected {}; see ssvm {} --help", synopsis(command), command.name);
  for (std::size_t i = 0; i < operands.size(); ++i)
    arguments.values[command.operands[std::min(i, wanted - 1)]].push_back(operands[i]);
  return arguments;
}

std::size_t threads_asked(const Arguments& arguments) {
  return arguments.has("threads") ? arguments.count("threads", 4096) : 0;
}

int dispatch(const std::vector<std::string>& line) {
  for (const Command& command : commands()) {
    const std::vector<std::string> name = words(command.name);
    if (std::ranges::mismatch(name, line).in1 != name.end()) continue;
    const Arguments arguments = parse(command, line);
    int status = exit_status::done;
    if (arguments.has("help")) {
      print(help(command));
    } else {
      with_threads(threads_asked(arguments), [&] { status = command.run(arguments); });
    }
    return status;
  }
  if (line.empty()) refuse("a command is needed\n\n{}", overview());
  if (line[0] != "--version" && !has_word("--help -h help", line.back()))
    refuse("unknown command {}\n\n{}", cite(join(line, " ")), overview());
  print(line[0] == "--version" ? "ssvm " SSVM_VERSION "\n" : overview());
  return exit_status::done;
}

}  // namespace
}  // namespace ssvm::cli

int main(int argc, char** argv) {
  using namespace ssvm::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is reported
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ssvm: %s\n", ssvm::cause_of(error));
    return dynamic_cast<const ssvm::InputError*>(&error) != nullptr ? exit_status::bad_input : exit_status::failed;
  }
}
