#include "checker/opaque.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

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

/// They are of many sizes, and half of them favour the truth, as trained ones do. Some have one sign throughout, which
/// leads a search to its extremes.
Vector random_weights(std::size_t dimension, std::span<const ssvm_term> true_terms, Random& random) {
  double squares = 0;
  for (const ssvm_term& term : true_terms) squares += term.coefficient * term.coefficient;
  const double length = squares > 0 ? std::sqrt(squares) : 1;
  Vector w(dimension);
  std::ranges::generate(w, [&] { return random.normal(); });
  if (random.below(4) == 0) {
    const double sign = random.normal();
    for (double& weight : w) weight = std::copysign(weight, sign);
  }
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
    if (outputs.front().loss != 0) return fmt::format("the truth costs {}", outputs.front().loss);
    for (const Answer& answer : outputs) {
      if (answer.loss < 0 || !std::isfinite(answer.loss)) return fmt::format("{} costs {}", answer.text, answer.loss);
    }
    return std::nullopt;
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

std::pair<Check, const char*> check_of(Goal goal) {
  if (goal == Goal::score) return {Check::opaque_prediction, "best output"};
  if (goal == Goal::margin) return {Check::opaque_margin_violation, "most violated output under margin rescaling"};
  return {Check::opaque_slack_violation, "most violated output under slack rescaling"};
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
  using enum CheckResult::Verdict;
  // A claim that need not hold cannot fail, and so does not pass either.
  const auto test = [&](Check check, const std::string& claim, bool must_hold, const auto& fault_of) {
    for (const auto& [e, own] : trials) {
      if (const auto fault = fault_of(own))
        return listener.on_result(
            {check, claim, must_hold ? failed : skipped, fmt::format("example {}: {}", e, *fault)});
    }
    if (!must_hold)
      return listener.on_result({check, claim, skipped, "it is not declared exact, and was never beaten"});
    listener.on_result({check, claim, verdict_if_held(has_rivals, is_exhaustive),
                        count_of(trials.size() * weights_per_example, "case")});
  };
  test(Check::opaque_losses, "loss: the truth costs 0, and no output less", true,
       [](const Trials& own) { return own.fault_of_loss(); });
  const bool is_exact = problem.oracle.oracle().guarantee == SSVM_EXACT;
  for (const Goal goal : goals) {
    const auto [check, target] = check_of(goal);
    test(check, fmt::format("{} finds the {}", structure.name_of(goal), target), is_exact,
         [&](const Trials& own) { return own.fault_of_search(goal); });
  }
}

}  // namespace ssvm
