#include "learners/n_slack/shrinking.hpp"

#include <algorithm>

namespace ssvm {
namespace {

/// It begins once the passes would take at most this share of the work, and ends if they take more than all.
constexpr double worthwhile_share = 0.5;
/// A check is due once the gap seems to have fallen to this share of the last true one, or after so many rounds.
constexpr double progress_between_checks = 0.1;
constexpr std::size_t most_unchecked_rounds = 8;
/// The last check waits for this share of the tolerance, since a round costs less than a check that fails.
constexpr double room_for_stale_scores = 0.7;

}  // namespace

Shrinking::Shrinking(const Job& job, KernelBlock& block, Cuts& cuts, ProximalPoint& proximal)
    : job_(job),
      block_(block),
      may_pay_(!are_worth_keeping(job.problem.examples.inputs().input.rows)),
      cuts_(cuts),
      proximal_(proximal) {}

void Shrinking::refocus() {
  if (!may_pay_) return;
  Places wanted = block_.places_of(job_.examples, [&](std::size_t e) { return cuts_[e].entries(); });
  if (block_.share_of_work(wanted) > (is_on() ? 1 : worthwhile_share)) return turn_off();
  if (is_on()) {
    Places joining(wanted.size());
    for (std::size_t c = 0; c < wanted.size(); ++c)
      std::ranges::set_difference(wanted[c], places_[c], std::back_inserter(joining[c]));
    block_.rescore(joining, std::array{proximal_.w.data(), proximal_.centre().data()});
  }
  places_ = std::move(wanted);
  block_.focus_on(places_);
  // Where w and the centre agree, moving the centre changes neither.
  block_.copy_stale_scores(proximal_.w.data(), proximal_.centre().data());
  ++unchecked_rounds_;
}

void Shrinking::turn_off() {
  if (!is_on()) return;
  places_.clear();
  block_.drop_focus();
  for (Vector* const vector : {&proximal_.w, &proximal_.centre()}) block_.prune(vector->data(), vector->data(), 0);
}

bool Shrinking::is_check_due(double gap, double tolerance) const {
  const bool has_progressed =
      gap <= std::max(progress_between_checks * checked_gap_, room_for_stale_scores * tolerance);
  return is_on() && (has_progressed || unchecked_rounds_ >= most_unchecked_rounds);
}

void Shrinking::note_check(double gap) {
  checked_gap_ = gap;
  unchecked_rounds_ = 0;
}

}  // namespace ssvm
