// The table of learners.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ssvm {

struct Job;
struct Solution;
struct Surrogate;

/// Minimises the job's objective: by the driver, in the rounds of combinators/latent_rounds.cpp if truths are hidden.
Solution minimise(const Job& job);

struct Learner {
  /// For more than two classes: one joint machine, or one for each pair of classes, or one for each class.
  enum class Machines : std::uint8_t { joint, for_pairs, for_classes };
  /// What it holds a query against stored points by, if that is how it predicts.
  enum class Similarity : std::uint8_t { none, distance, kernel, kernel_on_features };

  const char* name;
  const Surrogate* surrogate = nullptr;  // null if it has no objective
  Solution (*learn)(const Job&) = minimise;
  Machines machines = Machines::joint;
  Similarity similarity = Similarity::none;
  std::string_view own_option = {};  // a member of LearnerOptions that most learners ignore
  bool lets_neighbours_vote = false;
};

/// A new learner is defined in a file of its own, and joins this list.
#define SSVM_LEARNERS                                                                                       \
  svm, one_vs_one, one_vs_rest, crf, softmax_margin, perceptron, mean_distance, kernel_density, prototypes, \
      nearest_neighbours

namespace learners {

extern const Learner SSVM_LEARNERS;
inline constexpr auto all = [](const auto&... each) { return std::array{&each...}; }(SSVM_LEARNERS);

}  // namespace learners

/// Learns each machine of one-vs-one and one-vs-rest.
extern const Learner binary_machine;

}  // namespace ssvm
