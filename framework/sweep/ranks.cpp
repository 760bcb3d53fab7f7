#include "sweep/ranks.hpp"

#include <algorithm>
#include <thread>

#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "trial/result.hpp"

namespace ssvm {

int Ranks::on_own_cores(const std::function<int()>& body) const {
  if (!cluster_ || has_thread_count_) return body();
  int status = 0;
  with_threads(fair_thread_count(cluster_->ranks_per_cpu()), [&] { status = body(); });
  return status;
}

bool Ranks::leader_says(bool value) const {
  double word = value ? 1 : 0;
  if (cluster_) cluster_->broadcast({&word, 1});
  return word > 0;
}

bool Ranks::any_says(bool value) const {
  double votes = value ? 1 : 0;
  if (cluster_) cluster_->sum({&votes, 1});
  return leader_says(votes > 0);
}

void Ranks::require_same_plan(const Plan& plan) const {
  if (!cluster_) return;
  const auto own = static_cast<double>(hash(join(plan.sweep.ids)) >> 32U);
  double leaders = own;
  cluster_->broadcast({&leaders, 1});
  if (any_says(own != leaders)) refuse("the ranks do not all have the same program, plugins and data");
}

double Ranks::grace_seconds() const {
  // mpirun kills its ranks one second after it has passed a signal on.
  constexpr double under_launcher = 0.25;
  return cluster_ ? under_launcher : signal_grace_seconds;
}

void Ranks::share_trials(const Plan& plan, const Folder& folder, const std::vector<std::size_t>& trials,
                         Observer& observer) const {
  const auto work = [&](const TrialSource& source) {
    std::vector<std::size_t> held_elsewhere = run_trials(plan, folder, source, observer, grace_seconds());
    while (!held_elsewhere.empty() && !interrupted()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      held_elsewhere = run_trials(plan, folder, source_of(held_elsewhere), observer, grace_seconds());
    }
  };
  if (cluster_) {
    cluster_->deal(source_of(trials), work, signalled);
  } else {
    work(source_of(trials));
  }
}

std::optional<TrialResult> Ranks::share_examples(const Plan& plan, Observer& observer,
                                                 const std::filesystem::path& file) const {
  const Trial& trial = plan.trials.front();
  Control control{[&](const Bounds& bounds) { observer.on_progress(0, 0, bounds); }, Cancellation(interrupted),
                  grace_seconds()};
  if (!cluster_) return run_trial(trial, control, file);
  if (!can_share_examples(trial)) refuse("to share one trial among several ranks, set solver.name = one-slack");
  control.share = {cluster_->rank(), cluster_->size(), [&](std::span<double> values) { cluster_->sum(values); },
                   [&](std::span<double> values) { cluster_->broadcast(values); }};
  FitResult result = fit(trial, control);
  if (any_says(interrupted())) signalled = true;
  if (!is_leader()) return std::nullopt;
  return result_of(trial, std::move(result));
}

}  // namespace ssvm
