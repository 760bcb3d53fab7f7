#pragma once

#include <array>

#include "learners/newton/written.hpp"
#include "learners/qp/hinge.hpp"
#include "learners/qp/proximal.hpp"
#include "learners/referee.hpp"
#include "scoring/linear_blocks.hpp"
#include "support/random.hpp"

namespace ssvm {

/// What all the tiles of a job share.
struct TiledProblem {
  const Job& job;
  LinearBlock block;          // as wide as a tile
  std::vector<Hinge> usual;   // for each of Job::examples, the hinge of most of its columns
  std::vector<double> norms;  // of their rows, squared
  bool has_free_intercept = false;
  ScaledWeights scaled = {};
  Vector thresholds = {};  // of the L1 term
};

/// A few columns of a linear model whose scores each have a hinge of their own. They are solved together only because
/// one vector instruction serves them all.
class ColumnTile {
 public:
  /// A hinge that is not the example's usual one.
  struct Exception {
    std::uint32_t example, column;
    Hinge hinge;
  };

  /// The best model so far, and the bounds on these columns' part of the objective.
  struct Record {
    void serialize(Archive& archive) {
      archive(w, intercept, primal, dual, norm_bound, squared_norm, block_norms, cancelled);
    }

    Vector w;
    double intercept = 0;  // a free one
    Estimate primal{HUGE_VAL, HUGE_VAL};
    double dual = 0;
    double norm_bound = 0, squared_norm = 0, block_norms = 0;  // of the dual's v
    double cancelled = 0;  // the rounding of its gains, which cancel where targets lie far from 0
  };

  /// The exceptions are in the order of their examples.
  ColumnTile(const TiledProblem& problem, std::size_t columns, std::vector<Exception> exceptions, std::uint64_t seed);
  void serialize(Archive& archive) {
    archive(record_, random_, proximal_, active_, intercept_, has_begun_, latest_dual_);
  }

  const Record& record() const { return record_; }
  /// Measures a model, and starts from it if it is the best so far.
  void offer(Vector w);
  /// Some passes over the active examples, and then both bounds from scratch.
  void run_round();
  /// That of the latest round.
  const LaggingDual& latest_dual() const { return latest_dual_; }
  /// Measures the dual with its lag taken away. The passes go on from their own β.
  void repair_dual(double wanted_gap);

 private:
  template <class T>
  using ByColumn = std::array<T, SSVM_LANES>;

  /// An example that has weight, lacks its margin, or holds a free intercept in place.
  struct Active {
    std::uint32_t example, first_exception;
    ByColumn<double> beta{};
  };

  ByColumn<Hinge> hinges_of(std::size_t example, std::size_t& exception) const;
  const double* scores_of(const Vector& w, std::size_t example);
  Subset sweep(Subset order);
  bool visit(Active& active);
  double best_intercept(Vector& w);
  bool measure_primal(Vector w, bool admits);
  bool measure_dual(const std::vector<Active>& actives, Moments& sums);
  void write_hinge(const Hinge& hinge, std::size_t example, std::size_t column, double beta, double score,
                   WrittenConstraints& written) const;

  const TiledProblem& problem_;
  std::size_t columns_;
  std::vector<Exception> exceptions_;
  Record record_;
  Random random_;
  ProximalPoint proximal_;
  std::vector<Active> active_;  // in the order of their examples
  double intercept_ = 0;        // a free one is this plus the block's own
  bool has_begun_ = false;
  LaggingDual latest_dual_;
  Vector scores_;
};

}  // namespace ssvm
