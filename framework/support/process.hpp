#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace ssvm {

/// Another program, started with no shell in between.
class Process {
 public:
  struct Ending {
    int status = 0;  // if it exited
    int signal = 0;  // or else what killed it
  };

  /// Throws std::system_error if it cannot be started. Its output is kept in memory.
  explicit Process(const std::vector<std::string>& command, std::string_view input = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  bool is_running() const;
  void send(int signal) const;
  Ending wait();
  /// After wait().
  std::string output() const;
  std::string errors() const;

 private:
  /// A file in memory. Unlike a pipe, it cannot fill up or raise SIGPIPE.
  struct Stream {
    Stream();
    ~Stream();
    int descriptor;
  };

  Stream in_, out_, err_;
  pid_t id_ = 0;
};

}  // namespace ssvm
