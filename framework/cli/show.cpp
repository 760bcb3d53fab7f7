#include <set>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "report/comparisons.hpp"
#include "report/export.hpp"
#include "report/study.hpp"
#include "report/table.hpp"
#include "report/weights.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* operand = "DIR-or-MODEL.h5";

std::string describe_model(const Results& results) {
  std::string text = to_text_table(results) + '\n';
  for (const std::string& warning : warnings_of(results)) text += warning + "\n\n";
  for (const auto& [key, value] : results.trials.front().settings)
    text += fmt::format("  {} = {}\n", key, to_text(value));
  return text;
}

Results load_with_index(const Folder& folder) {
  Results results = folder.load();
  try {
    if (!fs::exists(folder.index_path())) folder.write_index(results);
  } catch (const std::runtime_error& error) {
    results.notes.emplace_back(error.what());  // a read-only folder can still be shown
  }
  return results;
}

std::string labels_in(const fs::path& model, const std::string& format) {
  const PlainTable table = label_table(model, !has_word("csv json", format));
  if (table.rows.empty()) {
    refuse(
        "{} has no held-out predictions of labels; they need classes, tags or sets, and data.test, data.validation or "
        "evaluation.folds",
        model.string());
  }
  return format == "json" ? to_json(table) : render(table, format);
}

std::string best_in(const Results& results, const Folder& folder, const std::string& format) {
  const Study study(results, folder);
  if (study.rows().empty())
    refuse("no trial in {} is best; that needs evaluation.folds or data.validation, and a finished fit",
           folder.path().string());
  if (format == "csv") return render(study.table(false), format);
  if (format != "json") {
    const PlainTable comparisons = comparisons_of(study);
    return render(study.table(true), format) + (comparisons.rows.empty() ? "" : '\n' + render(comparisons, format));
  }
  std::set<const TrialRecord*> runs;
  for (const Study::Row& row : study.rows()) {
    for (const auto& entry : row.best) runs.insert(entry.second->runs.begin(), entry.second->runs.end());
  }
  return to_json(
      results, [](const TrialRecord& trial) { return Folder::relative_trial_path(trial.id); },
      [&](const TrialRecord& trial) { return runs.contains(&trial); });
}

std::string trials_in(const Results& results, const fs::path& path, const std::string& format) {
  const bool is_folder = fs::is_directory(path);
  if (format == "csv") return to_csv(results);
  if (format == "table") return is_folder ? summary_of(results, Folder(path)) : describe_model(results);
  if (format != "json") return render(plain_table(results), format);
  return to_json(
      results, [&](const TrialRecord& trial) { return is_folder ? Folder::relative_trial_path(trial.id) : path; },
      [](const TrialRecord& /*trial*/) { return true; });
}

int show(const Arguments& arguments) {
  const std::string format = arguments.one("format", "table");
  if (!has_word("table csv json markdown latex", format))
    refuse("--format is {}, but must be table, csv, json, markdown or latex", cite(format));
  if (arguments.has("by-label")) {
    print(labels_in(model_path(arguments, operand), format));
    return exit_status::done;
  }
  if (arguments.has("top-features")) {
    const PlainTable table = feature_table(load_model(model_path(arguments, operand)), arguments.count("top-features"),
                                           !has_word("csv json", format));
    print(format == "json" ? to_json(table) : render(table, format));
    return exit_status::done;
  }
  if (arguments.has("variant")) refuse("--variant chooses one model, for --by-label or --top-features");
  fs::path path = arguments.one(operand);
  if (path.filename() == "results.h5" && fs::is_directory(fs::absolute(path).parent_path() / "trials"))
    path = fs::absolute(path).parent_path();
  const Folder folder(path);
  const bool is_folder = fs::is_directory(path) || arguments.has("best");
  const Results results = is_folder ? load_with_index(folder) : results_of(load_record(path));
  print(arguments.has("best") ? best_in(results, folder, format) : trials_in(results, path, format));
  tell(results.notes);
  return exit_status::done;
}

}  // namespace

Command show_command() {
  return {"show",
          {operand},
          "print stored trials, their settings and metrics",
          {{"format", "NAME", "table (the default), csv, json, markdown or latex"},
           {"best", nullptr, "a row for each data set, with the best trial of each rescaling and kernel"},
           {"by-label", nullptr, "precision, recall and F1 of each label or type of chunk"},
           {"top-features", "N", "each label's N heaviest features"},
           variant_flag},
          show};
}

}  // namespace ssvm::cli
