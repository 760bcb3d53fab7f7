#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ssvm {

/// Something the user gave is wrong: a flag, an experiment, data, a model or the choice of plugins.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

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
