#pragma once

#include <fmt/format.h>

#include <new>
#include <stdexcept>
#include <utility>

namespace ssvm {

/// Something the user gave is wrong: a flag, an experiment, data, a model or the choice of plugins.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The status of a process that ends with an InputError.
inline constexpr int exit_on_bad_input = 2;

inline constexpr const char* out_of_memory = "there was not enough memory";

/// Memory that is known to be too little before any is asked for.
class LackOfMemory : public std::bad_alloc {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it only holds the text, since it can be copied without throwing
  explicit LackOfMemory(const std::string& cause) : cause_(cause) {}
  const char* what() const noexcept override { return cause_.what(); }

 private:
  std::runtime_error cause_;  // which is copied without throwing
};

/// What went wrong, in words.
inline const char* cause_of(const std::exception& error) {
  const bool says_nothing =
      dynamic_cast<const std::bad_alloc*>(&error) != nullptr && dynamic_cast<const LackOfMemory*>(&error) == nullptr;
  return says_nothing ? out_of_memory : error.what();
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// For work that went wrong although its input was accepted.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace ssvm
