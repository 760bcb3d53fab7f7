#include "learners/referee.hpp"

#include "harness/harness.hpp"

namespace ssvm::test {
namespace {

struct Refereeing : testing::Test {
  Refereeing() { referee.offer_primal({100, 100}); }

  /// After a certificate that agrees with the estimates, unless one is given.
  Summary verdict(std::optional<double> certified = {}) {
    const double primal = certified.value_or(state.summary.primal);
    if (ends_after_a_pass()) referee.confirm(Certificate{primal, primal});
    return state.summary;
  }

  bool ends_after_a_pass() {
    referee.count_pass();
    return referee.finished();
  }

  LearnerOptions options;
  Control control;
  Stopwatch clock;
  RefereeState state;
  Referee referee{options, control, clock, state};
};

TEST_F(Refereeing, ADualAboveAnyCertifiedPrimalFailsTheTrial) {
  referee.offer_primal({5, 5});
  referee.offer_dual(5);
  EXPECT_EQ(verdict(10).status, "");
  referee.offer_dual(30);
  EXPECT_THAT([&] { verdict(30); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("passed the upper bound 10")));
}

TEST_F(Refereeing, AnEstimateAloneNeverConverges) {
  referee.offer_primal({10, 10});
  referee.offer_dual(10);
  const Summary overturned = verdict(33);
  EXPECT_EQ(overturned.status, "");
  EXPECT_EQ(overturned.primal, 33);
  referee.offer_primal({10, 10});
  EXPECT_EQ(verdict(10.001).status, "converged");
}

TEST_F(Refereeing, RoundingWidensBothBounds) {
  referee.expect_rounding(0.001);
  referee.offer_primal({10, 10});
  referee.offer_dual(10);
  const Summary summary = verdict();
  EXPECT_EQ(summary.status, "converged");
  EXPECT_DOUBLE_EQ(summary.primal, 10.001);
  EXPECT_DOUBLE_EQ(summary.dual, 9.999);
}

TEST_F(Refereeing, BoundsThatMeetWithinLargeRoundingProveNothing) {
  referee.expect_rounding(0.1);
  referee.offer_primal({10, 10});
  referee.offer_dual(10);
  const Summary summary = verdict();
  EXPECT_EQ(summary.status, "stopped");
  EXPECT_THAT(summary.reason, HasSubstr("rounding errors"));
}

TEST_F(Refereeing, ASearchThatEndedEarlyIsNotBlamedOnRounding) {
  referee.expect_rounding(1e-15);
  referee.offer_primal({.found = 10, .bound = 11, .leeway = 2});
  referee.offer_dual(10);
  EXPECT_FALSE(ends_after_a_pass());
}

TEST_F(Refereeing, ClosingTheGapAgainAfterAnAuditIsNoStall) {
  referee.offer_dual(10);
  referee.offer_primal({10.02, 10.02});
  ASSERT_FALSE(ends_after_a_pass());
  for (int pass = 2; pass < 1000; ++pass) {
    const double primal = 10 + 5 * std::pow(0.995, pass);
    referee.replace_primal({primal, primal});
    ASSERT_FALSE(ends_after_a_pass()) << pass;
  }
}

TEST_F(Refereeing, TheOriginPassesOnlyWithAGapThatIsTinyBesideThePulls) {
  referee.offer_dual(100 - 5e-5);
  referee.note_block_norms(1e-4);  // as under a tiny C
  EXPECT_FALSE(ends_after_a_pass());
  referee.note_block_norms(60);
  EXPECT_EQ(verdict().status, "converged");
}

TEST_F(Refereeing, TheTraceStartsAtTheOriginAndClaimsNoMoreThanIsProven) {
  referee.offer_running_dual(12);
  for (const double estimate : {9.0, 50.0}) {
    referee.replace_primal({estimate, estimate});
    state.summary.trace.push_back(state.summary);
  }
  Summary summary = state.summary;
  summary.primal = 11;
  summary.dual = 10;
  summary.prove_trace();
  const auto bounds_are = [](double primal, double dual) {
    return AllOf(testing::Field(&Bounds::primal, primal), testing::Field(&Bounds::dual, dual));
  };
  EXPECT_THAT(summary.trace, ElementsAre(bounds_are(100, 0), bounds_are(11, 10), bounds_are(11, 10)));
}

}  // namespace
}  // namespace ssvm::test
