#include "checker/checker.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "checker/marginals.hpp"
#include "checker/opaque.hpp"
#include "checker/rivals.hpp"
#include "checker/samples.hpp"
#include "scoring/space.hpp"
#include "search/search.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using Verdict = CheckResult::Verdict;

bool differs(double a, double b, double unit = 1) { return is_below(a, b, unit) || is_below(b, a, unit); }

class Checker {
 public:
  Checker(const Problem& problem, std::uint64_t seed, const CheckListener& listener)
      : problem_(problem), listener_(listener), random_(seed), samples_(problem, random_) {}

  void run() {
    const std::string features = problem_.features.plugin().title();
    const std::string loss = problem_.loss.plugin().title();
    const std::string oracle = problem_.oracle.plugin().title();
    const std::string finds = is_exact() ? " finds" : " comes near";
    const bool has_potentials = !problem_.features.has(SSVM_NO_POTENTIALS);
    const bool has_items = problem_.features.outputs().has_items();
    const std::string adds_up = features + ": an output's score equals w . Psi";
    if (problem_.features.outputs().is_factor_graph()) {
      test(adds_up, &Checker::scores);
    } else if (!has_potentials) {  // otherwise they need not hold the whole score
      skip(adds_up, "it has no potentials");
    }
    test(loss + ": the truth costs 0, and no output less", &Checker::losses);
    test(loss + ": its declared forms agree with its value", &Checker::forms);
    test(oracle + finds + " the best output, for prediction", &Checker::prediction);
    const std::string honours = oracle + " honours forbidden entries";
    const auto slack = method_for(SSVM_SLACK);
    const bool may_forbid = has_potentials && (problem_.loss.loss().per_part != nullptr ||
                                               (slack && slack->kind == Method::Kind::branching));
    if (has_items) {
      test(honours + ", and is exact on a few open items", &Checker::few_items);
    } else if (may_forbid) {
      test(honours, &Checker::forbidden_entries);
    } else {
      skip(honours, "the host forbids none with these plugins");
    }
    if (has_potentials && is_exact()) reach(oracle + " can return any output");
    for (const ssvm_rescaling rescaling : {SSVM_MARGIN, SSVM_SLACK}) {
      const std::string claim = fmt::format("{}{} the most violated output under {} rescaling", oracle, finds,
                                            rescaling == SSVM_SLACK ? "slack" : "margin");
      if (const auto method = method_for(rescaling)) {
        problem_.method = *method;
        test(claim, &Checker::violation);
      } else {
        skip(claim, "these plugins do not offer it");
      }
    }
    if (problem_.oracle.oracle().marginals != nullptr && problem_.features.outputs().is_factor_graph())
      test(oracle + " gives the true marginals", &Checker::marginals);
    concurrency();
  }

 private:
  bool is_exact() const { return problem_.oracle.oracle().guarantee == SSVM_EXACT; }

  std::optional<Method> method_for(ssvm_rescaling rescaling) const {
    if (rescaling == SSVM_SLACK && problem_.loss.loss().is_signed != 0) return std::nullopt;
    return match(problem_.features, problem_.loss.plugin(), problem_.oracle.plugin(), {&problem_.examples}, rescaling);
  }

  /// Calls body(search) with the sample loaded.
  template <class Body>
  auto on(const Sample& sample, const Body& body) const {
    const Problem problem{problem_.features, problem_.loss, problem_.oracle, *sample.examples, problem_.method};
    Search search(problem);
    search.load(sample.example, sample.scores());
    return body(search);
  }

  void skip(const std::string& claim, const std::string& why) const {
    listener_.on_result({claim, Verdict::skipped, why});
  }

  /// A property throws its counter-example.
  void test(const std::string& claim, void (Checker::*property)(Search&)) {
    listener_.on_start(claim);
    exhaustive_ = rivals_ = searches_ = missed_ = 0;
    seconds_ = 0;
    for (const Sample& sample : samples_.all()) {
      std::string place;
      try {
        on(sample, [&](Search& search) {
          place = describe(sample, search.example());
          (this->*property)(search);
        });
      } catch (const std::runtime_error& error) {
        return listener_.on_result({claim, Verdict::failed, fmt::format("{}\n{}", error.what(), place)});
      }
    }
    std::string detail = fmt::format("{}, {} of them by brute force; {} tried", count_of(samples_.all().size(), "case"),
                                     exhaustive_, count_of(rivals_, "valid rival"));
    if (missed_ > 0) detail += fmt::format("; beaten in {}, which it may be", missed_);
    if (searches_ > 0) detail += fmt::format("; {:.0f} calls per second", static_cast<double>(searches_) / seconds_);
    listener_.on_result({claim, verdict_if_held(rivals_ > 0, exhaustive_ > 0), detail});
  }

  std::vector<States> rivals(Search& search, const States& answer) {
    Rivals found(search, answer, random_);
    const auto others = found.outputs.size() - std::ranges::count(found.outputs, answer);
    rivals_ += others;
    exhaustive_ += found.are_all && others > 0 ? 1 : 0;
    return std::move(found.outputs);
  }

  std::vector<States> any_outputs(Search& search) {
    const ScoredExample& example = search.example();
    States y(example.task().parts);
    for (std::int32_t& state : y) state = static_cast<std::int32_t>(random_.below(example.task().states));
    return rivals(search, !example.kind().has_items() && example.allows(y) ? y : example.truth());
  }

  void scores(Search& search) {
    ScoredExample& example = search.example();
    for (const States& y : any_outputs(search)) {
      if (differs(example.score(y), example.score_of_terms(y))) {
        fail("{} scores {:.9g} by its potentials, but {:.9g} by its terms", describe(search.example(), y),
             example.score(y), example.score_of_terms(y));
      }
    }
  }

  void losses(Search& search) {
    ScoredExample& example = search.example();
    if (const double own = example.loss(example.task().truth); own != 0) fail("the truth costs {}", own);
    for (const States& y : any_outputs(search)) example.loss(y);  // which throws if it is negative
  }

  void forms(Search& search) {
    ScoredExample& example = search.example();
    const std::vector<States> outputs = any_outputs(search);
    for (const unsigned form : {SSVM_PER_PART, SSVM_BY_MISTAKES, SSVM_BY_CONFUSION, SSVM_PER_ITEM, SSVM_BY_COUNTS}) {
      if ((forms_of(problem_.loss.plugin(), problem_.features) & form) == 0) continue;
      if (example.is_latent() && form == SSVM_BY_CONFUSION) continue;
      const Table table = example.loss_table(form);
      for (const States& y : outputs) {
        const double declared = example.loss_by_table(form, table, y);
        if (differs(declared, example.loss(y), 0))
          fail("{} costs {:.9g} {}, but {:.9g} by value", describe(search.example(), y), declared, describe_forms(form),
               example.loss(y));
      }
    }
  }

  /// Calls the search a few times over, since the first call pays for buffers.
  template <class Call>
  auto timed(const Call& call) {
    auto result = call();
    const Stopwatch stopwatch;
    for (int repeat = 0; repeat < 20 && stopwatch.seconds() < 1e-3; ++repeat, ++searches_) result = call();
    seconds_ += stopwatch.seconds();
    return result;
  }

  /// `bound` is what the search has proved, if it is not exact.
  template <class Value>
  void require_best(Search& search, const States& answer, double bound, bool must_match, const Value& value_of,
                    bool scales_with_loss = false) {
    const std::vector<States> outputs = rivals(search, answer);
    if (outputs.empty()) return;
    const States& best = *std::ranges::max_element(outputs, {}, value_of);
    const double unit = scales_with_loss ? std::max(search.example().loss(answer), search.example().loss(best)) : 1;
    if (!is_below(value_of(answer), value_of(best), unit)) return;
    if (must_match)
      fail("{}", describe_defeat(describe(search.example(), answer), value_of(answer), describe(search.example(), best),
                                 value_of(best)));
    if (problem_.oracle.oracle().guarantee != SSVM_APPROXIMATE && is_below(bound, value_of(best), unit)) {
      fail("its upper bound is {:.9g}, but {} is worth {:.9g}", bound, describe(search.example(), best),
           value_of(best));
    }
    ++missed_;
  }

  void prediction(Search& search) {
    const double bound = timed([&] { return search.best(); });
    require_best(search, States(search.output()), bound, is_exact(),
                 [&](const States& y) { return search.example().score(y); });
  }

  void marginals(Search& search) {
    const std::size_t earlier = exhaustive_;
    const std::vector<States> outputs = any_outputs(search);
    if (exhaustive_ > earlier) require_true_marginals(search.example(), outputs);
  }

  /// Forbids half of the best output's states, but never those of one other output.
  void forbidden_entries(Search& search) {
    search.best();
    const States best = search.output();
    const std::vector<States> outputs = Rivals(search, best, random_).outputs;
    const States& spared = outputs.empty() ? best : outputs[random_.below(outputs.size())];
    std::vector<Restriction> restrictions;
    for (std::size_t part = 0; part < best.size(); ++part) {
      const auto any_state = static_cast<std::int32_t>(random_.below(search.example().task().states));
      for (const std::int32_t state : {best[part], any_state}) {
        if (state != spared[part] && random_.below(2) == 0) restrictions.push_back({part, state, false});
      }
    }
    const double bound = search.best(restrictions);
    require_best(search, States(search.output()), bound, is_exact(), [&](const States& y) {
      const auto is_met = [&](const Restriction& restriction) { return restriction.is_met_by(y); };
      return std::ranges::all_of(restrictions, is_met) ? search.example().score(y) : forbidden;
    });
  }

  void few_items(Search& search) {
    ScoredExample& example = search.example();
    search.best();
    const States best = search.output();
    const std::vector<States> others = Rivals(search, best, random_).outputs;
    const States& other = others.empty() ? best : others[random_.below(others.size())];
    FewItems shrunk(example, other, best, random_);
    exhaustive_ += shrunk.outputs.size() > 1 ? 1 : 0;
    shrunk.outputs.push_back(other);
    rivals_ += shrunk.outputs.size();
    search.best(shrunk.restrictions);
    const auto score_of = [&](const States& y) { return example.score(y); };
    const States& winner = *std::ranges::max_element(shrunk.outputs, {}, score_of);
    if (is_exact() && is_below(score_of(search.output()), score_of(winner))) {
      fail("{}", describe_defeat(describe(example, search.output()), score_of(search.output()),
                                 describe(example, winner), score_of(winner)));
    }
  }

  /// Makes one output far better than all others.
  static void require_reached(Search& search, const States& y) {
    const ScoredExample& example = search.example();
    std::vector<Restriction> restrictions;
    for (const std::int32_t element : example.kind().elements(y))
      restrictions.push_back(example.kind().restriction(restrictions.size(), element, true));
    if (!search.best_if_any(restrictions))
      fail("it does not return {}, even where that is by far the best", describe(example, y));
  }

  /// Brute force reaches only small examples, which cannot show that large parts of an output are never found. The
  /// truths of all the examples can.
  void reach(const std::string& claim) {
    listener_.on_start(claim);
    const Examples& examples = problem_.examples;
    Subset order = examples.trainable(examples.data().all());
    std::ranges::stable_sort(order, {}, [&](std::size_t e) { return examples[e].shape.parts; });
    const Space space(problem_.features.layout(), examples.inputs(), order, {});
    const Vector w = space.zero();
    SpaceScratch scratch;
    Search search(problem_);
    for (const std::size_t e : order) {
      try {
        search.load(e, space.scores(w, e, scratch));
        if (search.example().allows(search.example().truth())) require_reached(search, search.example().truth());
      } catch (const std::runtime_error& error) {
        return listener_.on_result(
            {claim, Verdict::failed, fmt::format("{}\nthe truth at {}", error.what(), examples.data().where(e))});
      }
    }
    test(claim, &Checker::reaches_rivals);
  }

  void reaches_rivals(Search& search) {
    constexpr std::size_t most = 30;
    std::vector<States> outputs = any_outputs(search);
    random_.shuffle(outputs);
    for (const States& y : std::span(outputs).first(std::min(outputs.size(), most))) require_reached(search, y);
  }

  void violation(Search& search) {
    ScoredExample& example = search.example();
    const Separation found = timed([&] { return search.most_violated({}, 0, 0); });
    const ConstOutput truth = example.task().truth;
    const States answer = found.is_new ? search.output() : example.truth();
    const Violation value({.rescaling = problem_.method.rescaling, .truth_score = example.score(truth)});
    const bool is_slack = problem_.method.rescaling == SSVM_SLACK;
    const bool claims_best = !is_below(found.violation, found.bound, is_slack ? found.loss : 1);
    try {
      require_best(
          search, answer, found.bound, claims_best,
          [&](const States& y) { return value(example.loss(y), example.score(y)); }, is_slack);
    } catch (const std::runtime_error& error) {
      const auto outscores = [&](const States& other) { return is_below(example.score(answer), example.score(other)); };
      const bool is_argmax = std::ranges::none_of(Rivals(search, answer, random_).outputs, outscores);
      fail("{}{}", error.what(), is_argmax ? "; that is the plain argmax, as if it ignores the loss" : "");
    }
  }

  /// All that the plugins say about one sample.
  std::pair<States, double> answers(const Sample& sample) const {
    return on(sample, [](Search& search) {
      ScoredExample& example = search.example();
      search.best();
      const States y = search.output();
      return std::pair(y, example.loss(y) + example.score_of_terms(y) + search.most_violated({}, 0, 0).violation);
    });
  }

  void concurrency() {
    const std::string claim = "concurrent calls agree";
    listener_.on_start(claim);
    if (const auto method = method_for(SSVM_MARGIN)) problem_.method = *method;
    const std::vector<Sample>& samples = samples_.all();
    std::vector<std::pair<States, double>> alone;
    try {
      for (const Sample& sample : samples) alone.push_back(answers(sample));
    } catch (const std::runtime_error&) {
      return skip(claim, "the calls fail even one at a time");
    }
    constexpr std::size_t thread_count = 4;
    std::atomic<std::size_t> calls = 0;
    std::atomic<std::size_t> first_wrong = SIZE_MAX;
    const Stopwatch stopwatch;
    const auto hammer = [&](std::size_t i) {
      for (; first_wrong == SIZE_MAX && (stopwatch.seconds() < 0.4 || calls < samples.size()); ++calls) {
        i = (i + 1) % samples.size();
        try {
          if (answers(samples[i]) != alone[i]) first_wrong = i;
        } catch (const std::runtime_error&) {
          first_wrong = i;
        }
      }
    };
    {
      std::vector<std::jthread> threads;
      threads.reserve(thread_count);
      for (std::size_t t = 0; t < thread_count; ++t) threads.emplace_back(hammer, t * samples.size() / thread_count);
    }
    if (first_wrong == SIZE_MAX)
      return listener_.on_result(
          {claim, Verdict::passed, fmt::format("{} cases on {} threads", calls.load(), thread_count)});
    const Sample& wrong = samples[first_wrong];
    listener_.on_result(
        {claim, Verdict::failed,
         fmt::format(
             "a plugin is not thread-safe: beside other calls, the example at {} got another answer than alone. "
             "Look for static or mutable buffers, and make them local or thread_local",
             wrong.examples->data().where(wrong.example))});
  }

  Problem problem_;
  const CheckListener& listener_;
  Random random_;
  Samples samples_;
  std::size_t exhaustive_ = 0, rivals_ = 0, searches_ = 0, missed_ = 0;
  double seconds_ = 0;
};

}  // namespace

const char* CheckResult::word() const {
  switch (verdict) {
    case Verdict::passed:
      return "ok";
    case Verdict::sampled:
      return "sampled";
    case Verdict::untested:
      return "UNTRIED";
    case Verdict::failed:
      return "FAILED";
    case Verdict::skipped:
      break;
  }
  return "skipped";
}

Verdict verdict_if_held(bool has_rivals, bool is_exhaustive) {
  if (!has_rivals) return Verdict::untested;
  return is_exhaustive ? Verdict::passed : Verdict::sampled;
}

bool is_below(double value, double other, double unit) { return !(value >= other - 1e-8 * (unit + std::abs(other))); }

std::string describe_defeat(const std::string& answer, double worth, const std::string& rival, double rival_worth) {
  return fmt::format("it returned {}, worth {:.9g}, but {} is worth {:.9g}", answer, worth, rival, rival_worth);
}

void check_plugins(const Problem& problem, std::uint64_t seed, const CheckListener& listener) {
  if (problem.examples.trainable(problem.examples.data().all()).empty())
    refuse("no example has an output to check the plugins on");
  if (problem.features.plugin().opaque != nullptr) return check_opaque_structure(problem, seed, listener);
  Checker(problem, seed, listener).run();
}

}  // namespace ssvm
