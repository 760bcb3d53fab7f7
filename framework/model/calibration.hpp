// Probabilities from scores. A label whose best output lies `gap` under the best label's gets a share of
//
//     exp(bias − g(gap) − h(lead)),
//
// where `lead` is the least such gap, and h is left out for the best label itself. g and h rise from 0 and are linear
// between a few knots. With g alone and no knots it would be Guo, Pleiss, Sun and Weinberger's temperature scaling
// (2017). The biases are Platt's intercept (1999). Under class weights or rare labels the machine's boundary is not
// where two labels are equally likely, and they make up for that.
#pragma once

#include <span>
#include <vector>

#include "data/dataset.hpp"

namespace ssvm {

/// For each way to make a choice, the number of the model's label that it gives, or no_label. It may be empty.
using LabelsOfChoice = std::span<const std::int32_t>;
inline constexpr std::int32_t no_label = -1;

/// Held-out choices among labels.
struct ChoiceSample {
  std::size_t size() const { return truths.size(); }
  std::span<const double> gaps_of(std::size_t choice) const {
    return std::span(gaps).subspan(start[choice], start[choice + 1] - start[choice]);
  }

  LabelsOfChoice labels_of(std::size_t choice) const {
    return std::span(labels).subspan(start[choice], start[choice + 1] - start[choice]);
  }
  /// How often each label is the true one, up to the last label that any choice offers.
  std::vector<std::size_t> true_counts() const;

  /// Leaves out a choice that the truth cannot win.
  void add(std::span<const double> scores, std::int32_t truth, LabelsOfChoice labels_of_scores = {});
  void add(const ChoiceSample& other);

  std::vector<double> gaps;
  std::vector<std::int32_t> labels;  // one for each gap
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
  void apply(std::span<double> scores, LabelsOfChoice labels = {}) const;
  Reliability reliability_on(const ChoiceSample& sample) const;

  std::vector<double> knots;        // from 0
  std::vector<double> slopes;       // from each knot on: of g, and then of h
  std::vector<double> biases = {};  // by label; empty where the sample shows no need for them
};

}  // namespace ssvm
