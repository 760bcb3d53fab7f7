// Probabilities from scores. The best label gets a share of 1. One whose best output lies `gap` under it gets
// exp(−g(gap) − h(lead)), where `lead` is the least such gap. g and h rise and are linear between a few knots, so the
// likeliest label is the predicted one. With g alone and no knots it would be Guo, Pleiss, Sun and Weinberger's
// temperature scaling (2017).
#pragma once

#include <span>
#include <vector>

#include "data/dataset.hpp"

namespace ssvm {

/// Held-out choices among labels.
struct ChoiceSample {
  std::size_t size() const { return truths.size(); }
  std::span<const double> gaps_of(std::size_t choice) const {
    return std::span(gaps).subspan(start[choice], start[choice + 1] - start[choice]);
  }

  /// Leaves out a choice that the truth cannot win.
  void add(std::span<const double> scores, std::int32_t truth);
  void add(const ChoiceSample& other);

  std::vector<double> gaps;
  Starts start{0};
  std::vector<std::size_t> truths;
};

/// How often the likeliest label was right, in ten equal ranges of its probability. Empty ranges are left out.
struct Reliability {
  /// The expected calibration error.
  double error() const;

  std::vector<double> confidence, accuracy, count;
};

struct Calibration {
  /// By maximum likelihood. Empty if the sample is.
  static Calibration fit(const ChoiceSample& sample);

  bool empty() const { return slopes.empty(); }
  /// Turns the scores of one choice into probabilities.
  void apply(std::span<double> scores) const;
  Reliability reliability_on(const ChoiceSample& sample) const;

  std::vector<double> knots;   // from 0
  std::vector<double> slopes;  // from each knot on: of g, and then of h
};

}  // namespace ssvm
