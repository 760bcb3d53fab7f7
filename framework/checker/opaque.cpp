#include "checker/opaque.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/opaque_structure.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Goal = OpaqueStructure::Goal;
using Answer = OpaqueStructure::Answer;

constexpr std::size_t most_examples = 10;
constexpr std::size_t weights_per_example = 30;

ssvm_scores as_scores(const Vector& w) {
  ssvm_scores scores{};
  scores.block[SSVM_CONSTANT] = {const_cast<double*>(w.data()), w.size()};
  return scores;
}

/// They are of many sizes, and half of them favour the truth, as trained ones do.
Vector random_weights(std::size_t dimension, std::span<const ssvm_term> true_terms, Random& random) {
  double squares = 0;
  for (const ssvm_term& term : true_terms) squares += term.coefficient * term.coefficient;
  const double length = squares > 0 ? std::sqrt(squares) : 1;
  Vector w(dimension);
  std::ranges::generate(w, [&] { return random.normal(); });
  if (random.below(2) == 0) {
    for (const ssvm_term& term : true_terms) w[term.column] += 3 * term.coefficient / length;
  }
  scale(std::pow(10, 2.5 * random.uniform() - 1.5) / length, w);
  return w;
}

double worth_of(const Answer& answer, Goal goal, const Vector& w) {
  const double lead = score_of(answer.lead, as_scores(w));
  if (goal == Goal::score) return lead;
  return Violation({.rescaling = goal == Goal::slack ? SSVM_SLACK : SSVM_MARGIN})(answer.loss, lead);
}

/// One example's answers to each search under some random weights.
struct Trials {
  Trials(const OpaqueStructure& structure, const Example& example, std::span<const Goal> goals, Random& random)
      : outputs(structure.known_outputs(example)), are_all(outputs.size() > 1) {
    const std::vector<ssvm_term> true_terms = structure.true_terms(example);
    for (std::size_t k = 0; k < weights_per_example; ++k)
      weights.push_back(random_weights(structure.dimension(), true_terms, random));
    for (const Goal goal : goals) {
      first_answer[goal] = outputs.size();
      for (const Vector& w : weights) outputs.push_back(structure.search(goal, example, as_scores(w), true));
    }
  }

  std::optional<std::string> fault_of_loss() const {
    const double own = outputs.front().loss;
    const double least = std::ranges::min_element(outputs, {}, &Answer::loss)->loss;
    if (own == 0 && least >= 0) return std::nullopt;
    return fmt::format("the truth costs {}, and an output {}", own, least);
  }

  std::optional<std::string> fault_of_search(Goal goal) const {
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const auto worth = [&](const Answer& answer) { return worth_of(answer, goal, weights[k]); };
      const Answer& own = outputs[first_answer.at(goal) + k];
      const Answer& best = *std::ranges::max_element(outputs, {}, worth);
      if (is_below(worth(own), worth(best))) return describe_defeat(own.text, worth(own), best.text, worth(best));
    }
    return std::nullopt;
  }

  bool has_rivals() const {
    return std::ranges::any_of(outputs, [](const Answer& answer) { return !answer.lead.empty(); });
  }

  std::vector<Answer> outputs;  // the truth comes first
  bool are_all;
  std::vector<Vector> weights;
  std::map<Goal, std::size_t> first_answer;  // in `outputs`
};

const char* target_of(Goal goal) {
  if (goal == Goal::score) return "best output";
  return goal == Goal::margin ? "most violated output under margin rescaling"
                              : "most violated output under slack rescaling";
}

}  // namespace

void check_opaque_structure(const Problem& problem, std::uint64_t seed, const CheckListener& listener) {
  const OpaqueStructure& structure = *problem.features.plugin().opaque;
  std::vector goals{Goal::score, Goal::margin, Goal::slack};
  std::erase_if(goals, [&](Goal goal) { return structure.name_of(goal).empty(); });
  Random random(seed);
  Subset chosen = problem.examples.data().all();
  random.shuffle(chosen);
  chosen.resize(std::min(chosen.size(), most_examples));
  std::map<std::size_t, Trials> trials;
  for (const std::size_t e : chosen) trials.try_emplace(e, structure, *problem.examples[e].example, goals, random);

  const bool has_rivals = std::ranges::any_of(trials, [](const auto& one) { return one.second.has_rivals(); });
  const bool is_exhaustive = std::ranges::any_of(trials, [](const auto& one) { return one.second.are_all; });
  const auto test = [&](const std::string& claim, CheckResult::Verdict if_broken, const auto& fault_of) {
    for (const auto& [e, own] : trials) {
      if (const auto fault = fault_of(own))
        return listener.on_result({claim, if_broken, fmt::format("example {}: {}", e, *fault)});
    }
    listener.on_result(
        {claim, verdict_if_held(has_rivals, is_exhaustive), count_of(trials.size() * weights_per_example, "case")});
  };
  using enum CheckResult::Verdict;
  test("loss: the truth costs 0, and no output less", failed, [](const Trials& own) { return own.fault_of_loss(); });
  const bool is_exact = problem.oracle.oracle().guarantee == SSVM_EXACT;
  for (const Goal goal : goals) {
    test(fmt::format("{} finds the {}", structure.name_of(goal), target_of(goal)), is_exact ? failed : skipped,
         [&](const Trials& own) { return own.fault_of_search(goal); });
  }
}

}  // namespace ssvm
