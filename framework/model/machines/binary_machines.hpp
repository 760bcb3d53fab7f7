#pragma once

#include "model/machines/class_kernels.hpp"
#include "model/training.hpp"

namespace ssvm {

/// One class against another, or against all the others.
struct Contestants {
  std::size_t positive;
  std::optional<std::size_t> negative;
};

/// What is kept of a machine's fit.
struct BinaryMachine {
  void serialize(Archive& archive) { archive(places, coefficients, intercept, doubtful, summary); }

  Subset places;                     // of the coefficients: examples with a kernel, and otherwise features
  std::vector<double> coefficients;  // those that are not 0
  double intercept = 0;
  Subset doubtful;  // with a kernel, the examples that it is not known to put on their own side
  Summary summary;  // with no trace
};

/// Rejects a solver or a penalty that the machines cannot have. Otherwise each chooses its own solver.
void require_solver_for_machines(LearnerOptions options, const Registry& registry);

/// Fits machines on some classes of a training each. The plugins are opened once for all of them, since 26 classes make
/// 325 pairs, and most are solved in less time than it takes to prepare a training.
class BinaryMachines {
 public:
  explicit BinaryMachines(const Training& training);

  /// Each class's examples, but for those of no weight.
  const std::vector<Subset>& members() const { return members_; }
  /// w = 0 with its best intercept. It has converged if one side has no examples, and otherwise has not ended.
  BinaryMachine untrained(Contestants sides) const;
  /// Its part of a start for the whole training, whose objective is not known.
  BinaryMachine unmeasured(Contestants sides, const Weights& start) const;
  /// Several may run at once. The control's start and kernel values are those of the whole training.
  BinaryMachine fit(Contestants sides, Control control) const;

 private:
  /// A machine's examples, as a data set of their own numbers them.
  struct Posed {
    Contestants sides;
    Subset examples;
  };

  Posed pose(Contestants sides) const;
  bool is_small(std::size_t examples) const;
  const ClassKernels& class_kernels() const;
  Subset classes_of(Contestants sides) const;
  std::size_t class_of(std::size_t example) const { return *whole_[example].truth; }
  Rows rows_of(const Subset& examples) const;
  std::shared_ptr<Dataset> data_of(const Posed& posed, Rows rows) const;
  Subset columns_in_whole(const Rows& rows) const;
  Weights start_of(const Posed& posed, const Weights& whole, const Subset& columns) const;
  static void keep_weights(const Weights& weights, ExampleList places, BinaryMachine& machine);
  BinaryMachine kept_of(const Posed& posed, Solution solution, const Subset& columns) const;

  const Examples& whole_;
  const ExampleRows& rows_;
  Training binary_;  // lends its plugins
  LearnerOptions options_;
  std::vector<double> costs_;  // of each example
  std::vector<Subset> members_;
  std::vector<double> class_costs_;
  mutable std::once_flag has_kernels_;
  mutable std::unique_ptr<ClassKernels> kernels_;  // made for the first small machine
};

}  // namespace ssvm
