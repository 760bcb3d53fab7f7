#include "learners/referee.hpp"

#include "harness/harness.hpp"

namespace ssvm::test {
namespace {

struct Refereeing : testing::Test {
  Refereeing() { referee.offer_primal({100, 100}); }

  Summary verdict() {
    ends_after_a_pass();
    return ledger.summary;
  }

  bool ends_after_a_pass() {
    referee.count_pass();
    return referee.finished();
  }

  LearnerOptions options;
  Control control;
  Ledger ledger;
  Referee referee{options, control, ledger};
};

TEST_F(Refereeing, ADualAboveAReplacedPrimalStillFailsTheTrial) {
  referee.offer_primal({10, 10});
  referee.replace_primal({30, 30});
  referee.replace_dual(30);
  EXPECT_THAT([&] { verdict(); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("passed the upper bound 10")));
}

TEST_F(Refereeing, RoundingWidensBothBounds) {
  referee.expect_rounding({.of_scores = 0.0001, .of_bounds = 0.001});
  referee.offer_primal({10, 10, 20});
  referee.offer_dual(10);
  const Summary summary = verdict();
  EXPECT_EQ(summary.status, "converged");
  EXPECT_DOUBLE_EQ(summary.primal, 10.003);
  EXPECT_DOUBLE_EQ(summary.dual, 9.999);
}

TEST_F(Refereeing, BoundsThatMeetWithinLargeRoundingProveNothing) {
  referee.expect_rounding({.of_bounds = 0.1});
  referee.offer_primal({10, 10});
  referee.offer_dual(10);
  const Summary summary = verdict();
  EXPECT_EQ(summary.status, "stopped");
  EXPECT_THAT(summary.reason, HasSubstr("rounding errors"));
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
  referee.note_pulls(1e-4);  // as under a tiny C
  EXPECT_FALSE(ends_after_a_pass());
  referee.note_pulls(60);
  EXPECT_EQ(verdict().status, "converged");
}

}  // namespace
}  // namespace ssvm::test
