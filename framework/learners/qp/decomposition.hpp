#pragma once

#include "learners/job.hpp"
#include "learners/qp/hinge.hpp"
#include "scoring/kernels/kernel_rows.hpp"

namespace ssvm {

/// The dual of smo.cpp on some examples, improved on a working set at a time.
class Decomposition {
 public:
  /// Each of the space's examples has a variable. w starts at 0, whatever their β.
  Decomposition(const Job& job, Space& space, Subset examples, std::vector<Variable> its_variables);
  void serialize(Archive& archive) { archive(variables, w, f, last_chosen_); }

  /// Takes some examples that violate optimality, solves for them by pairs on their own small kernel matrix, and then
  /// carries the change to every score.
  void improve();
  /// Computes w from β alone.
  void sum_up_w();
  /// Likewise, but keeps no new kernel values.
  void rescore();
  /// Reads f from w.
  HingeObjectives measure();

  std::vector<Variable> variables;
  Vector w;
  std::vector<double> f;  // each example's score, but for the intercept

 private:
  Subset worst_violators();
  Subset all_violators() const;
  /// Puts a variable's β into w, if w is a kernel expansion.
  void copy_coefficient(std::size_t i);
  Matrix values_among(const Subset& examples) const;
  void improve_on(const Subset& chosen, KernelRows& kernel);

  const Job& job_;
  Space& space_;
  Subset examples_;
  Subset last_chosen_;
};

/// The working set's kernel matrix fills the second-level cache. Half of it is new in each pass.
inline constexpr std::size_t working_set_size = 512;
/// The only score of an example.
inline constexpr Entry score_entry{};

}  // namespace ssvm
