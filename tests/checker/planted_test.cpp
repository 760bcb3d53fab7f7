// Every check of the plugin checker, on plugins with a planted bug and on the same ones without it.
#include <fmt/format.h>

#include <map>

#include "checker/checker.hpp"
#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "host/opaque_structure.hpp"

namespace ssvm::test {
namespace {

using Verdict = CheckResult::Verdict;
using Keys = std::vector<std::string>;

/// Three classes, each of which is one weight.
class OpaqueClasses final : public OpaqueStructure {
 public:
  explicit OpaqueClasses(std::string fault) : fault_(std::move(fault)) {}

  std::size_t dimension() const override { return 3; }
  std::string name_of(Goal goal) const override {
    return std::array{"score", "margin", "slack"}[static_cast<std::size_t>(goal)];
  }

  Answer search(Goal goal, const Example& example, const ssvm_scores& scores, bool /*wants_text*/) const override {
    const auto worth = [&](const Answer& answer) {
      const double lead = score_of(answer.lead, scores);
      if (goal == Goal::score) return lead;
      return goal == Goal::margin ? answer.loss + lead : answer.loss * (1 + lead);
    };
    std::vector<Answer> outputs = known_outputs(example);
    if (fault_ == name_of(goal)) outputs.pop_back();
    return std::ranges::max(outputs, {}, worth);
  }

  std::vector<ssvm_term> true_terms(const Example& /*example*/) const override { return {{SSVM_CONSTANT, 0, 0, 1}}; }

  std::vector<Answer> known_outputs(const Example& /*example*/) const override {
    const auto wrong = [](std::uint32_t k, double loss) {
      return Answer{loss, {{SSVM_CONSTANT, 0, k, 1}, {SSVM_CONSTANT, 0, 0, -1}}};
    };
    return {{}, wrong(1, 1), wrong(2, fault_ == "nan" ? NAN : 2)};
  }

 private:
  std::string fault_;
};

struct Bug {
  Check check;
  Keys keys;          // of the sound plugins
  std::string fault;  // the one key that plants the bug, or the fault of an opaque structure
};

struct Checks : testing::Test, Scratch {
  Checks() {
    Random random(2);
    std::string sequences;
    for (int line = 0; line < 24; ++line)
      sequences += fmt::format("{} qid:{} 1:{}\n", "abc"[random.below(3)], line / 4, random.normal());
    chains = "data.train=" + write("chains", sequences);
    sets = "data.train=" + write("sets", random_label_sets(random, 6));
    std::string many;
    for (int line = 0; line < 10; ++line) many += fmt::format("{},{} 1:{}\n", line, 10 + line, random.normal());
    large_sets = "data.train=" + write("large-sets", many);
    // No true box is extreme, and no picture is small enough for brute force.
    std::string pictures;
    for (int cell = 0; cell < 2 * 144; ++cell) {
      const bool is_inside = cell % 144 / 12 / 4 == 1 && cell % 12 / 4 == cell / 144;
      pictures += fmt::format("{} qid:{} 1:{} 2:{}\n", is_inside ? 1 : 0, cell / 144, random.normal(), random.normal());
    }
    boxes = "data.train=" + write("pictures", pictures);
  }

  std::vector<Bug> bugs() const {
    const Keys oracle{chains, "oracle.name=faulty"};
    const Keys thorough{chains, "oracle.name=thorough"};
    const Keys independent{large_sets, "oracle.name=independent"};
    const Keys box{boxes, "features.name=boxes", "oracle.name=best-box"};
    const Keys opaque{sets, "features.name=opaque", "loss.name=opaque", "oracle.name=opaque"};
    using enum Check;
    return {{scores, {chains, "features.name=faulty"}, "features.fault=transposed"},
            {expected_terms, {chains, "features.name=thorough"}, "features.fault=expected-terms"},
            {losses, {chains, "loss.name=faulty"}, "loss.fault=truth-costs"},
            {losses, {chains, "loss.name=faulty"}, "loss.fault=negative"},
            {loss_forms, {chains, "loss.name=faulty"}, "loss.fault=wrong-form"},
            {loss_forms, {sets, "loss.name=thorough"}, "loss.fault=per-part"},
            {loss_forms, {sets, "loss.name=thorough"}, "loss.fault=by-confusion"},
            {loss_forms, {boxes, "features.name=boxes", "loss.name=overlap"}, "loss.fault=by-counts"},
            {loss_forms, {boxes, "features.name=boxes", "loss.name=unnamed-overlap"}, "loss.fault=by-counts"},
            {loss_forms, {boxes, "features.name=boxes", "loss.name=extra-cells"}, "loss.fault=per-item"},
            {prediction, oracle, "oracle.fault=off-by-one"},
            {prediction, independent, "oracle.fault=false-bound"},
            {prediction, box, "oracle.fault=never-high"},
            {forbidden_states, oracle, "oracle.fault=ignores-forbidden"},
            {forbidden_items, box, "oracle.fault=ignores-forbidden"},
            {reach, box, "oracle.fault=never-high"},
            {reach, box, "oracle.fault=never-flat"},
            {margin_violation, {chains}, "oracle.name=ignores-loss"},
            {slack_violation, thorough, "oracle.fault=always-margin"},
            {best_outputs, thorough, "oracle.fault=skips-second"},
            {max_marginals, thorough, "oracle.fault=counts-twice"},
            {marginals, oracle, "oracle.fault=transposed"},
            {marginals, independent, "oracle.fault=no-sum"},
            {concurrency, oracle, "oracle.fault=not-thread-safe"},
            {opaque_losses, opaque, "nan"},
            {opaque_prediction, opaque, "score"},
            {opaque_margin_violation, opaque, "margin"},
            {opaque_slack_violation, opaque, "slack"},
            {kernel_symmetry, {case_data("classes.txt"), "kernel.name=plain-gaussian"}, "kernel.name=lopsided"},
            {kernel_definiteness, {case_data("classes.txt"), "kernel.name=plain-gaussian"}, "kernel.name=sigmoid"}};
  }

  static std::map<Check, CheckResult> results_of(const Keys& keys, const std::string& fault = "") {
    OpaqueClasses structure(fault);
    Registry registry({build_path("fixtures/faulty"), build_path("fixtures/working")});
    Experiment experiment;
    for (const std::string& key : keys) experiment.set(key);
    if (std::ranges::count(keys, "features.name=opaque") > 0) {
      add_opaque_plugins(registry, "opaque", structure, true);
    } else if (!fault.empty()) {
      experiment.set(fault);
    }
    const Plan plan = make_plan(experiment, registry);
    const Trial& trial = plan.trials.at(0);
    std::map<Check, CheckResult> results;
    const auto take = [&](const CheckResult& result) {
      EXPECT_TRUE(results.emplace(result.check, result).second) << result.claim << " needs a Check of its own";
    };
    const CheckListener listener{[](const std::string& /*claim*/) {}, take};
    check_plugins(trial.problem(trial.task->train()), trial.options.seed, listener);
    check_kernel(trial.options.kernel_function, trial.task->train().inputs().input.rows, trial.options.seed, listener);
    return results;
  }

  std::string chains, sets, large_sets, boxes;
};

struct EachCheck : Checks, testing::WithParamInterface<int> {};

TEST_P(EachCheck, FailsOnAPlantedBugAndNotWithoutIt) {
  const auto check = static_cast<Check>(GetParam());
  std::vector<Bug> planted = bugs();
  std::erase_if(planted, [&](const Bug& bug) { return bug.check != check; });
  ASSERT_FALSE(planted.empty()) << "plant a bug for this check";
  for (const Bug& bug : planted) {
    const CheckResult broken = results_of(bug.keys, bug.fault).at(check);
    EXPECT_STREQ(broken.word(), "FAILED") << bug.fault << ": " << broken.claim << '\n' << broken.detail;
    const CheckResult sound = results_of(bug.keys).at(check);
    EXPECT_THAT(sound.verdict, testing::AnyOf(Verdict::passed, Verdict::sampled)) << bug.fault << ": " << sound.detail;
  }
}

INSTANTIATE_TEST_SUITE_P(All, EachCheck, testing::Range(0, static_cast<int>(Check::count)));

TEST_F(Checks, DoNotBlameAPluginForAPieceThatTheyCut) {
  const auto results = results_of({boxes, "features.name=boxes"}, "features.fault=takes-any-lines");
  for (const auto& [check, result] : results) EXPECT_NE(result.verdict, Verdict::failed) << result.detail;
  const CheckResult& prediction = results.at(Check::prediction);
  EXPECT_EQ(prediction.verdict, Verdict::unsure);
  EXPECT_THAT(prediction.detail, AllOf(HasSubstr("lines cut from an example"), HasSubstr("shape() throw")));
}

TEST_F(Checks, BlameAPluginThatAlsoFailsOnAWholeExample) {
  const CheckResult result =
      results_of({boxes, "features.name=boxes", "features.fault=takes-any-lines", "oracle.name=best-box"},
                 "oracle.fault=never-high")
          .at(Check::prediction);
  EXPECT_EQ(result.verdict, Verdict::failed);
  EXPECT_THAT(result.detail, AllOf(HasSubstr("144 items"), Not(HasSubstr("cut from"))));
}

TEST_F(Checks, ReadTheValueOfALossOfStatesOnLabelSets) {
  const Keys keys{boxes, "features.name=boxes", "loss.name=thorough"};
  EXPECT_EQ(results_of(keys).at(Check::loss_forms).verdict, Verdict::passed);
  EXPECT_EQ(results_of(keys, "loss.fault=by-counts").at(Check::loss_forms).verdict, Verdict::unsure);
}

}  // namespace
}  // namespace ssvm::test
