// Chooses the checks that apply to three plugins, and gives each its verdict.
#include "checker/checker.hpp"

#include <algorithm>
#include <optional>

#include "checker/concurrency.hpp"
#include "checker/opaque.hpp"
#include "checker/properties.hpp"
#include "checker/samples.hpp"
#include "scoring/space.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Verdict = CheckResult::Verdict;

constexpr const char* cure_for_pieces =
    "If such a piece is no example, make the features' shape() throw on it, or their allows() reject its truth.";

class Checker {
 public:
  Checker(const Problem& problem, std::uint64_t seed, const CheckListener& listener)
      : problem_(problem), listener_(listener), random_(seed), samples_(problem, random_) {}

  void run() {
    check_features();
    check_loss();
    check_argmax();
    for (const ssvm_rescaling rescaling : {SSVM_MARGIN, SSVM_SLACK}) check_violation(rescaling);
    check_optional_searches();
    if (const auto method = method_for(SSVM_MARGIN)) problem_.method = *method;
    check_concurrency(problem_, samples_, listener_);
  }

 private:
  const OutputKind& outputs() const { return problem_.features.outputs(); }
  const ssvm_oracle& oracle() const { return problem_.oracle.oracle(); }
  std::string of_oracle(std::string_view claim) const {
    return fmt::format("{} {}", problem_.oracle.plugin().title(), claim);
  }

  /// No more than the oracle's guarantee lets a check refute.
  std::string search_claim(std::string_view target) const {
    const char* const verb = oracle().guarantee == SSVM_EXACT     ? "finds"
                             : oracle().guarantee == SSVM_BOUNDED ? "bounds"
                                                                  : "makes a valid guess at";
    return of_oracle(fmt::format("{} the {}", verb, target));
  }

  std::optional<Method> method_for(ssvm_rescaling rescaling) const {
    if (rescaling == SSVM_SLACK && problem_.loss.loss().is_signed != 0) return std::nullopt;
    return match(problem_.features, problem_.loss.plugin(), problem_.oracle.plugin(), {&problem_.examples}, rescaling);
  }

  void check_features() {
    const std::string features = problem_.features.plugin().title();
    const std::string adds_up = features + ": an output's score equals w . Psi";
    if (outputs().is_factor_graph()) {
      test(Check::scores, adds_up, &Properties::scores);
    } else if (problem_.features.has(SSVM_NO_POTENTIALS)) {  // otherwise they need not hold the whole score
      skip(Check::scores, adds_up, "it has no potentials");
    }
    if (outputs().is_factor_graph() && problem_.features.features().expected_terms != nullptr)
      test(Check::expected_terms, features + ": its expected terms add up to Psi", &Properties::expected_terms);
  }

  void check_loss() {
    const std::string loss = problem_.loss.plugin().title();
    test(Check::losses, loss + ": the truth costs 0, and no output less", &Properties::losses);
    if (forms_of(problem_.loss.plugin(), problem_.features) != SSVM_ANY_LOSS)
      test(Check::loss_forms, loss + ": its declared forms agree with its value", &Properties::loss_forms);
  }

  void check_argmax() {
    test(Check::prediction, search_claim("best output, for prediction"), &Properties::prediction);
    const std::string honours = of_oracle("honours forbidden entries");
    const bool has_potentials = !problem_.features.has(SSVM_NO_POTENTIALS);
    const auto slack = method_for(SSVM_SLACK);
    const bool may_forbid = has_potentials && (problem_.loss.loss().per_part != nullptr ||
                                               (slack && slack->kind == Method::Kind::branching));
    if (outputs().has_items()) {
      test(Check::forbidden_items, honours + ", and is exact on a few open items", &Properties::forbidden_items);
    } else if (may_forbid) {
      test(Check::forbidden_states, honours, &Properties::forbidden_states);
    } else {
      skip(Check::forbidden_states, honours, "the host forbids none with these plugins");
    }
    if (has_potentials && oracle().guarantee == SSVM_EXACT) check_reach();
  }

  /// Brute force reaches only small examples, which cannot show that large parts of an output are never found. The
  /// truths of all the examples can, and so can the other outputs of the largest.
  void check_reach() {
    const std::string claim = of_oracle("can return any output");
    listener_.on_start(claim);
    const Examples& examples = problem_.examples;
    Subset order = examples.trainable(examples.data().all());
    std::ranges::stable_sort(order, {}, [&](std::size_t e) { return examples[e].shape.parts; });
    const Space space(problem_.features.layout(), examples.inputs(), order, {});
    const Vector w = space.zero();
    SpaceScratch scratch;
    Search search(problem_);
    Evidence evidence;
    Properties properties(search, random_, evidence);
    for (const std::size_t e : order) {
      try {
        search.load(e, space.scores(w, e, scratch));
        properties.reaches_truth();
        if (e == order.back()) properties.reaches_rivals();
      } catch (const std::runtime_error& error) {
        return listener_.on_result(
            {Check::reach, claim, Verdict::failed, fmt::format("{}\nat {}", error.what(), examples.data().where(e))});
      }
    }
    test(Check::reach, claim, &Properties::reaches_rivals);
  }

  void check_violation(ssvm_rescaling rescaling) {
    const bool is_slack = rescaling == SSVM_SLACK;
    const Check check = is_slack ? Check::slack_violation : Check::margin_violation;
    const std::string claim =
        search_claim(fmt::format("most violated output under {} rescaling", is_slack ? "slack" : "margin"));
    const auto method = method_for(rescaling);
    if (!method) return skip(check, claim, "these plugins do not offer it");
    problem_.method = *method;
    test(check, claim, &Properties::violation);
  }

  void check_optional_searches() {
    if (oracle().best_outputs != nullptr)
      test(Check::best_outputs, of_oracle("lists the best outputs"), &Properties::best_outputs);
    if (oracle().max_marginals != nullptr && !outputs().has_items())
      test(Check::max_marginals, of_oracle("gives each state's best score"), &Properties::max_marginals);
    if (oracle().marginals != nullptr && outputs().is_factor_graph())
      test(Check::marginals, of_oracle("gives the true marginals"), &Properties::marginals);
  }

  void skip(Check check, const std::string& claim, const std::string& why) const {
    listener_.on_result({check, claim, Verdict::skipped, why});
  }

  /// A counter-example on a piece that may be no example fails the claim only if a whole example breaks it too.
  void test(Check check, const std::string& claim, void (Properties::*property)()) {
    Evidence evidence;
    std::optional<std::string> doubt;
    for (const Sample& sample : samples_.all()) {
      const bool is_doubtful = sample.origin == Sample::Origin::doubtful_piece;
      if (is_doubtful && doubt) continue;
      listener_.on_start(is_doubtful ? fmt::format("{}, on a piece cut from an example. {}", claim, cure_for_pieces)
                                     : claim);
      std::string place;
      try {
        sample.with_search(problem_, [&](Search& search) {
          place = describe(sample, search.example());
          (Properties(search, random_, evidence).*property)();
        });
        ++evidence.cases;
      } catch (const Doubt& error) {
        if (!doubt) doubt = fmt::format("{}\n{}", error.what(), place);
      } catch (const std::runtime_error& error) {
        const std::string fault = fmt::format("{}\n{}", error.what(), place);
        if (!is_doubtful) return listener_.on_result({check, claim, Verdict::failed, fault});
        doubt = fmt::format(
            "{}\nIt failed only on a piece that the checker cut, and on no whole example. {} Otherwise this is a bug, "
            "and the check fails once the data has such an example.",
            fault, cure_for_pieces);
      }
    }
    if (doubt) return listener_.on_result({check, claim, Verdict::unsure, *doubt});
    listener_.on_result(
        {check, claim, verdict_if_held(evidence.rivals > 0, evidence.exhaustive > 0), describe_evidence(evidence)});
  }

  static std::string describe_evidence(const Evidence& evidence) {
    std::string text = fmt::format("{}, {} of them by brute force; {} tried", count_of(evidence.cases, "case"),
                                   evidence.exhaustive, count_of(evidence.rivals, "valid rival"));
    if (evidence.missed > 0) text += fmt::format("; beaten in {}, which it may be", evidence.missed);
    if (evidence.searches > 0)
      text += fmt::format("; {:.0f} calls per second", static_cast<double>(evidence.searches) / evidence.seconds);
    return text;
  }

  Problem problem_;
  const CheckListener& listener_;
  Random random_;
  Samples samples_;
};

}  // namespace

void check_plugins(const Problem& problem, std::uint64_t seed, const CheckListener& listener) {
  if (problem.examples.trainable(problem.examples.data().all()).empty())
    refuse("no example has an output to check the plugins on");
  if (problem.features.plugin().opaque != nullptr) return check_opaque_structure(problem, seed, listener);
  Checker(problem, seed, listener).run();
}

}  // namespace ssvm
