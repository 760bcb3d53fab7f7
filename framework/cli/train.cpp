#include <unistd.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "report/table.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "sweep/ranks.hpp"
#include "trial/result.hpp"

namespace ssvm::cli {
namespace {

namespace fs = std::filesystem;

void require_writable(const fs::path& model, const Trial& trial) {
  const fs::path folder = fs::absolute(model).parent_path();
  if (access(folder.c_str(), W_OK) != 0)
    refuse("cannot write {}: {}", model.string(), std::generic_category().message(errno));
  if (fs::exists(model) && !fs::is_regular_file(model))
    refuse("cannot write {}: it is not a plain file", model.string());
  for (const auto& entry : trial.settings) {
    std::error_code not_a_file;
    if (fs::equivalent(model, to_text(entry.second), not_a_file) && !entry.first.ends_with(".name")) {
      refuse("the model would overwrite {}, which is {}", model.string(), entry.first);
    }
  }
  h5::require_replaceable(model, "trial");
}

bool holds_partial_model(const fs::path& path) {
  try {
    return load_record(path).summary.status == status::interrupted;
  } catch (const InputError&) {
    return false;
  }
}

/// `path`, unless a partial model would replace a finished one there, or another file has come meanwhile.
fs::path safe_place(const fs::path& path, bool is_partial) {
  const auto is_safe = [&](const fs::path& place) {
    const bool replaces_any_model = place == path && !is_partial;
    return is_vacant(place) || (replaces_any_model ? h5::kind_of(place) == "trial" : holds_partial_model(place));
  };
  fs::path place = path;
  for (int tries = 1; !is_safe(place); ++tries) {
    const std::string number = tries > 1 ? fmt::format("-{}", tries) : "";
    place.replace_filename(fmt::format("{}.{}{}{}", path.stem().string(), is_partial ? "partial" : "new", number,
                                       path.extension().string()));
  }
  return place;
}

int train_on(const Ranks& ranks, const Arguments& arguments) {
  if (!arguments.has("output")) refuse("say where the model goes: ssvm train DATA -o MODEL.h5");
  const fs::path path = arguments.one("output");
  Experiment experiment;
  experiment.default_name = path.stem();
  experiment.assignments.push_back({"data.train", {arguments.one("DATA")}, "ssvm train", {}});
  const Registry registry = find_plugins(arguments);
  Plan plan = make_plan(with_overrides(experiment, arguments), registry);
  if (plan.trials.size() > 1)
    refuse(
        "ssvm train runs one trial, and the commas in {} make {} trials; use ssvm run, or keep a comma in one value "
        "with --set 'KEY=\"A, B\"'",
        join(plan.sweep.axes), plan.trials.size());
  if (plan.outer_folds > 0) refuse("evaluation.outer_folds is for a sweep; use ssvm run");
  Trial& trial = plan.trials.front();
  if (arguments.has("start-from")) trial.start_from(load_model(arguments.one("start-from")));
  require_writable(path, trial);
  ranks.require_same_plan(plan);
  if (ranks.is_leader()) tell_notes(plan.notes);
  if (arguments.has("dry-run")) {
    for (const auto& [key, value] : trial.settings) print(fmt::format("{} = {}\n", key, to_text(value)));
    return exit_status::done;
  }

  catch_interrupts();
  std::optional<TrialResult> result = [&] {
    Progress progress(plan, 1);
    return ranks.share_examples(plan, progress, path);
  }();
  if (!result) return exit_status_of({});
  // A failure must not replace a model that is there.
  if (!result->model && interrupted()) return exit_status::interrupted;
  if (!result->model) fail("training failed: {}", result->record.summary.reason);
  const fs::path place = safe_place(path, result->record.summary.status == status::interrupted);
  if (store_result(place, *result))
    tell({fmt::format("{} keeps the model of an earlier run, which is the better", place.string())});
  discard_checkpoints(trial, result->record.summary, path);
  if (place != path) tell({fmt::format("{} is left as it was; this model is in {}", path.string(), place.string())});
  const Results results = results_of(result->record);
  print(to_text_table(results));
  tell(warnings_of(results));
  return exit_status_of(results);
}

int train(const Arguments& arguments) {
  const Ranks ranks(arguments.has("shard"), arguments.has("threads"));
  return ranks.on_own_cores([&] { return train_on(ranks, arguments); });
}

}  // namespace

Command train_command() {
  return {"train",
          {"DATA"},
          "train one model, with no experiment file",
          {{"output,o", "MODEL.h5", "where the model goes (required)"},
           set_flag,
           {"start-from", "OLD.h5", "start from this model's weights; the optimum stays the same"},
           threads_flag,
           plugin_dir_flag,
           {"dry-run", nullptr, "check everything and print the settings, but train nothing"}},
          train};
}

}  // namespace ssvm::cli
