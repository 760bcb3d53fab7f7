// Each label may have several hidden states, each with weights of its own. State s shows as label s / hidden.
#pragma once

#include <ssvm/plugin.hpp>

inline constexpr ssvm::Option hidden_option{"hidden", SSVM_INTEGER, "1", "the hidden states of each label"};

inline std::size_t hidden_states(const ssvm::Options& options) {
  constexpr double most = 1000;
  const double count = options.number(hidden_option.name);
  if (count < 1 || count > most) throw std::runtime_error("features.hidden must be from 1 to 1000");
  return static_cast<std::size_t>(count);
}

inline unsigned hidden_flag(std::size_t hidden) { return hidden > 1 ? unsigned{SSVM_HIDDEN_STATES} : 0; }
