#pragma once

#include "harness/trials.hpp"

namespace ssvm::test {

/// The experiment file of a case in tests/cases.
std::string case_file(const std::string& name);
/// How many optima the case has.
std::size_t count_optima(const std::string& name);
/// The optimum that the independent solver has found for a trial of the case, if it has posed that one.
std::optional<double> optimum_of(const std::string& name, const Trial& trial);

}  // namespace ssvm::test
