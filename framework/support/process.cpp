#include "support/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

namespace ssvm {
namespace {

std::string content_of(int descriptor) {
  std::string bytes(lseek(descriptor, 0, SEEK_END), '\0');
  if (pread(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::system_error(errno, std::generic_category());
  return bytes;
}

}  // namespace

Process::Stream::Stream() : descriptor(memfd_create("stream", MFD_CLOEXEC)) {
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
}

Process::Stream::~Stream() { close(descriptor); }

Process::Process(const std::vector<std::string>& command, std::string_view input) {
  if (pwrite(in_.descriptor, input.data(), input.size(), 0) != std::ssize(input))
    throw std::system_error(errno, std::generic_category());
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in_.descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out_.descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_.descriptor, STDERR_FILENO);
  const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  send(SIGKILL);
  wait();
}

bool Process::is_running() const {
  siginfo_t ended{};
  return waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

void Process::send(int signal) const {
  if (id_ != 0) kill(id_, signal);
}

Process::Ending Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

std::string Process::output() const { return content_of(out_.descriptor); }
std::string Process::errors() const { return content_of(err_.descriptor); }

}  // namespace ssvm
