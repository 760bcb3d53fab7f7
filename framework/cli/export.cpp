#include "cli/command.hpp"
#include "store/libsvm.hpp"
#include "store/trial.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

int export_model(const Arguments& arguments) {
  const std::string format = arguments.one("format", "libsvm");
  if (format != "libsvm") refuse("--format is {}, but must be libsvm", cite(format));
  const std::string text = to_libsvm(load_model(arguments.one("MODEL.h5")), Registry());
  if (arguments.has("output")) {
    write_whole(arguments.one("output"), libsvm_export(), text);
  } else {
    print(text);
  }
  return exit_status::done;
}

}  // namespace

Command export_command() {
  return {"export",
          {"MODEL.h5"},
          "write a model for another program",
          {{"format", "libsvm", "a model that svm-predict reads"},
           {"output,o", "FILE", "where it goes (default: standard output)"}},
          export_model};
}

}  // namespace ssvm::cli
