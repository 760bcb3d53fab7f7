#pragma once

#include "model/training.hpp"

namespace ssvm {

/// If a model with these mean losses, by split or "cv", is no better than one prediction for all inputs, says so, with
/// the likely causes.
std::optional<std::string> warn_of_constant(const Training& training, const Summary& summary,
                                            const std::map<std::string, double>& losses);

}  // namespace ssvm
