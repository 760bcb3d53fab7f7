#include "sweep/scheduler.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "store/claim.hpp"
#include "support/parallel.hpp"
#include "sweep/kernel_memory.hpp"
#include "trial/result.hpp"

namespace ssvm {
namespace {

class Scheduler {
 public:
  Scheduler(const Plan& plan, const Folder& folder, const TrialSource& source, Observer& observer, double grace_seconds)
      : plan_(plan), folder_(folder), source_(source), observer_(observer), grace_seconds_(grace_seconds) {}

  std::vector<std::size_t> run() && {
    parallel_jobs(thread_count(), [&](std::size_t /*worker*/) {
      try {
        for (Job job = next_job(); job.trial; job = next_job()) work_on(job);
      } catch (...) {
        cannot_store_ = true;
        throw;
      }
    });
    return std::move(held_elsewhere_);
  }

 private:
  struct Running {
    Running(std::size_t place, const Trial& trial, const std::filesystem::path& file, KernelMemory& memory, Claim held)
        : index(place),
          fitting(trial, memory.cache_for(trial), checkpoints_beside(file, trial)),
          claim(std::move(held)) {}

    std::size_t index;
    Fitting fitting;
    Claim claim;
    std::size_t fits_dealt = 0;
    std::atomic<std::size_t> fits_done = 0;
  };
  struct Job {
    std::shared_ptr<Running> trial;
    std::size_t fit = 0;
  };

  bool must_stop() const { return cannot_store_ || observer_.interrupted(); }

  Job next_job() {
    const std::scoped_lock lock(mutex_);
    while (!dealing_ && !must_stop()) {
      const std::optional<std::size_t> index = source_();
      if (!index) break;
      start(*index);
    }
    if (!dealing_) return {};
    Job job{dealing_, dealing_->fits_dealt++};
    if (dealing_->fits_dealt == dealing_->fitting.fit_count()) dealing_.reset();
    return job;
  }

  void start(std::size_t index) {
    const Trial& trial = plan_.trials[index];
    std::optional<Claim> claim = Claim::try_to_take(folder_.marker_path(trial.id));
    if (!claim) return held_elsewhere_.push_back(index);
    if (claim->was_abandoned()) folder_.remove_drafts(trial.id);
    if (folder_.has_finished(trial.id)) return;
    claim->mark_running();
    dealing_ = std::make_shared<Running>(index, trial, folder_.trial_path(trial.id), kernel_memory_, std::move(*claim));
  }

  void work_on(const Job& job) {
    Running& trial = *job.trial;
    trial.fitting.run(job.fit, {[&](const Bounds& bounds) { observer_.on_progress(trial.index, job.fit, bounds); },
                                Cancellation([&] { return must_stop(); }), grace_seconds_});
    observer_.on_fit_end(trial.index, job.fit);
    if (++trial.fits_done < trial.fitting.fit_count() || cannot_store_) return;
    TrialResult result = result_of(plan_.trials[trial.index], std::move(trial.fitting).finish());
    store_result(folder_.trial_path(result.record.id), result);
    discard_checkpoints(plan_.trials[trial.index], result.record.summary, folder_.trial_path(result.record.id));
    observer_.on_stored(trial.index, result.record);
  }

  const Plan& plan_;
  const Folder& folder_;
  const TrialSource& source_;
  Observer& observer_;
  double grace_seconds_;
  std::mutex mutex_;
  std::shared_ptr<Running> dealing_;  // the trial that still has fits to hand out
  KernelMemory kernel_memory_;
  std::vector<std::size_t> held_elsewhere_;
  std::atomic<bool> cannot_store_ = false;
};

}  // namespace

std::vector<std::size_t> running_order(const Plan& plan) {
  std::vector<std::size_t> order;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < plan.trials.size(); ++i) {
    if (seen.insert(plan.trials[i].id).second) order.push_back(i);
  }
  // The slowest come first, and those that have the same kernel values follow each other.
  std::vector<std::size_t> group(plan.trials.size());  // 0 for the linear ones
  std::vector<KernelMemory::Key> keys;
  for (const std::size_t i : order) {
    const KernelMemory::Key key(plan.trials[i]);
    if (key.kernel.kind == Kernel::Kind::linear) continue;
    group[i] = 1 + (std::ranges::find(keys, key) - keys.begin());
    if (group[i] > keys.size()) keys.push_back(key);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) {
    const Trial& trial = plan.trials[i];
    return std::tuple(group[i], trial.options.cost(), trial.method.rescaling);
  });
  return order;
}

TrialSource source_of(std::vector<std::size_t> trials) {
  return [trials = std::move(trials), next = std::size_t{0}]() mutable {
    return next < trials.size() ? std::optional(trials[next++]) : std::nullopt;
  };
}

std::vector<std::size_t> run_trials(const Plan& plan, const Folder& folder, const TrialSource& source,
                                    Observer& observer, double grace_seconds) {
  return Scheduler(plan, folder, source, observer, grace_seconds).run();
}

}  // namespace ssvm
