#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "report/declared_figures.hpp"
#include "report/own_files.hpp"
#include "report/page.hpp"
#include "report/table.hpp"
#include "store/claim.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "sweep/ranks.hpp"
#include "sweep/recovery.hpp"
#include "sweep/stages.hpp"
#include "trial/result.hpp"

namespace ssvm::cli {
namespace {

/// Tells a process of crash recovery its one trial.
constexpr Flag alone_flag{"alone", "ID", nullptr};
/// Names a file for Python, in which a run that comes to its end leaves its folder and its warnings.
constexpr Flag outcome_flag{"outcome", "FILE", nullptr};

/// Every N-th trial. Shard N is shard 0, so arrays may count from either 0 or 1.
std::vector<std::size_t> shard_of(const std::vector<std::size_t>& trials, const std::string& shard) {
  const char* const end = shard.data() + shard.size();
  std::size_t index = 0;
  std::size_t count = 0;
  const auto [slash, error] = std::from_chars(shard.data(), end, index);
  if (error != std::errc() || *slash != '/' || std::from_chars(slash + 1, end, count).ptr != end || count == 0 ||
      index > count) {
    refuse("--shard is {}, but must be I/N, with I from 0 to N - 1 or from 1 to N", cite(shard));
  }
  std::vector<std::size_t> own;
  for (std::size_t i = index % count; i < trials.size(); i += count) own.push_back(trials[i]);
  return own;
}

struct Run {
  explicit Run(const Arguments& given)
      : arguments(given),
        registry(find_plugins(arguments)),
        experiment(with_overrides(Experiment::read(arguments.one("EXPERIMENT.ini")), arguments)),
        plan(make_plan(experiment, registry)),
        figures(figure_specs(experiment, plan)),
        folder(arguments.one("out", "results/" + plan.sweep.name)) {}

  void require_own_files() const {
    std::vector<std::string> names;
    names.reserve(figures.size());
    for (const FigureSpec& figure : figures) names.push_back(figure.name);
    ssvm::require_own_files(folder, names);
  }

  std::vector<std::size_t> missing_trials(const Plan& stage, const Folder& place) const {
    std::vector<std::size_t> trials = shard_of(running_order(stage), arguments.one("shard", "0/1"));
    std::erase_if(trials, [&](std::size_t i) { return place.has_finished(stage.trials[i].id); });
    return trials;
  }

  void print_plan(const std::vector<std::size_t>& missing) const {
    std::set<std::string> missing_ids;
    for (const std::size_t i : missing) missing_ids.insert(plan.trials[i].id);
    std::vector<std::string> keys = plan.sweep.axes;
    for (const std::string key : {"features.name", "loss.name", "oracle.name", "solver.name"}) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    for (const Trial& trial : plan.trials) {
      print(fmt::format("{}  {:<6}  {}\n", trial.id, missing_ids.contains(trial.id) ? "to run" : "",
                        describe_settings(trial.settings, keys)));
    }
    print(fmt::format("{} to run, into {}\n", count_of(missing.size(), "trial"), folder.path().string()));
  }

  void train(const Ranks& ranks, const Plan& stage, const Folder& place,
             const std::vector<std::size_t>& missing) const {
    Progress progress(stage, ranks.are_several() ? 0 : missing.size());
    // This also holds the other ranks back until the folder is ready.
    if (!ranks.leader_says(!missing.empty())) return;
    const bool is_one_large_trial = stage.trials.size() == 1 && can_share_examples(stage.trials[0]);
    if (ranks.are_several() && is_one_large_trial) {
      if (auto result = ranks.share_examples(stage, progress)) {
        store_result(place.trial_path(result->record.id), *result);
      }
      return;
    }
    const Backlog backlog(stage, place, missing);
    ranks.share_trials(stage, place, backlog.together, progress);
    // The flag goes first, since the user's words may end with -- and the operand.
    const auto command_for = [&](const std::string& id) {
      std::vector<std::string> command{own_file(), arguments.words.front(),
                                       fmt::format("--{}={}", alone_flag.name, id)};
      command.insert(command.end(), arguments.words.begin() + 1, arguments.words.end());
      return command;
    };
    train_apart(stage, place, backlog.apart, command_for, progress);
  }

  /// Returns the sweep as far as it has come.
  Sweep train_in_stages(const Ranks& ranks) const {
    // The same study's earlier result stays current until this run has its own, wherever it may be cut off.
    const std::optional<Sweep> finished = finished_sweep(plan, folder);
    const auto run_stage = [&](const Plan& stage, const Folder& place) {
      const std::vector<std::size_t> missing = missing_trials(stage, place);
      const bool is_current = finished && place.path() == folder.path() && finished->ids == stage.sweep.ids;
      if (!is_current) place.begin(stage.sweep);
      tell({fmt::format("{}: {}, {} to run", place.path().string(), count_of(stage.trials.size(), "trial"),
                        missing.size())});
      train(ranks, stage, place, missing);
      if (interrupted()) throw Cancelled();
      Results results = place.load();
      if (results.trials.size() < stage.trials.size())
        fail("{}: some trials are not stored; run the command again", place.path().string());
      return results;
    };
    if (!finished) folder.begin(plan.sweep);
    Sweep sweep;
    return completes([&] { sweep = run_stages(plan, folder, run_stage); }) ? sweep : folder.load().sweep;
  }

  /// The stages before the trial's own are stored, and so lead to it again.
  int train_alone(const std::string& id) const {
    if (!plan.has_stages()) return run_alone(plan, folder, id);
    int status = exit_status::failed;
    completes([&] {
      run_stages(plan, folder, [&](const Plan& stage, const Folder& place) {
        if (std::ranges::count(stage.trials, id, &Trial::id) == 0) return place.load();
        status = run_alone(stage, place, id);
        throw Cancelled();
      });
    });
    return status;
  }

  int publish(const Sweep& sweep) const {
    // Of several shards, the last to get here sees every trial and has the last word.
    const Claim turn = Claim::wait_for(folder.marker_path("report"));
    require_own_files();
    folder.begin(sweep);
    const Results results = folder.load();
    print(summary_of(results, folder));
    tell(results.notes);
    if (is_held_open(folder.index_path())) {
      tell({fmt::format("{} is open in another program, which will see the new table only when it opens the file again",
                        folder.index_path().string())});
    }
    folder.write_index(results);
    if (interrupted()) {
      tell({"interrupted; the same command does what is left"});
      return exit_status::interrupted;
    }
    tell(store_figures(figures, plan, registry, folder, results));
    tell(write_report(results, folder));
    tell({"report: " + folder.report_path().string()});
    if (arguments.has(outcome_flag.name))
      write_whole(arguments.one(outcome_flag.name), {"outcome", [](const auto&) { return false; }},
                  outcome_of(results));
    return exit_status_of(results);
  }

  /// Texts with a NUL between them, since a path may hold any other byte.
  std::string outcome_of(const Results& results) const {
    std::vector<std::string> texts{folder.path()};
    for (const Note& note : plan.notes) {
      if (note.level == Note::Level::warning) texts.push_back(note.text);
    }
    std::ranges::move(warnings_of(results), std::back_inserter(texts));
    return fmt::format("{}", fmt::join(texts, std::string(1, '\0')));
  }

  const Arguments& arguments;
  Registry registry;
  Experiment experiment;
  Plan plan;
  std::vector<FigureSpec> figures;
  Folder folder;
};

int run_in_stages(const Ranks& ranks, const Run& run) {
  if (ranks.are_several() || run.arguments.has("shard"))
    refuse("halving and nested folds run in one process, since their stages wait for each other");
  run.require_own_files();
  tell_notes(run.plan.notes);
  catch_interrupts();
  announce_crashes(run.folder);
  return run.publish(run.train_in_stages(ranks));
}

int run_on(const Ranks& ranks, const Arguments& arguments) {
  const Run run(arguments);
  ranks.require_same_plan(run.plan);
  if (run.plan.has_stages() && !arguments.has("dry-run")) return run_in_stages(ranks, run);
  std::vector<std::size_t> missing;
  if (ranks.is_leader()) {
    run.require_own_files();
    missing = run.missing_trials(run.plan, run.folder);
    tell_notes(run.plan.notes);
    if (arguments.has("dry-run")) {
      run.print_plan(missing);
    } else {
      run.folder.begin(run.plan.sweep);
      tell({fmt::format("{}: {}, {} to run", run.plan.sweep.name, count_of(run.plan.trials.size(), "trial"),
                        missing.size())});
    }
  }
  if (arguments.has("dry-run")) return exit_status::done;
  catch_interrupts();
  announce_crashes(run.folder);
  run.train(ranks, run.plan, run.folder, missing);
  return ranks.is_leader() ? run.publish(run.plan.sweep) : exit_status_of({});
}

int run(const Arguments& arguments) {
  if (arguments.has(alone_flag.name)) return Run(arguments).train_alone(arguments.one(alone_flag.name));
  const Ranks ranks(arguments.has("shard"), arguments.has("threads"));
  return ranks.on_own_cores([&] { return run_on(ranks, arguments); });
}

}  // namespace

Command run_command() {
  return {"run",
          {"EXPERIMENT.ini"},
          "run the trials that the results folder lacks, and write the report",
          {set_flag,
           {"out", "DIR", "the results folder (default: results/NAME)"},
           threads_flag,
           plugin_dir_flag,
           {"shard", "I/N", "run only the I-th of N shares of the trials"},
           {"dry-run", nullptr, "check everything and list the trials, but train nothing"},
           alone_flag,
           outcome_flag},
          run};
}

}  // namespace ssvm::cli
