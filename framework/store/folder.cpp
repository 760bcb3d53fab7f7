#include "store/folder.hpp"

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

namespace fs = std::filesystem;

namespace {

/// `select` is the first trial's metric. A file with no `selects` has no other.
Settings headline_of(const Sweep& sweep) {
  return {{"name", sweep.name}, {"select", sweep.selects.empty() ? "" : sweep.selects.front()}};
}

void write_by_id(const h5::Group& group, const std::map<std::string, Settings>& all) {
  for (const auto& [id, values] : all) group.create(id).set_all(values);
}

std::map<std::string, Settings> read_by_id(const h5::Group& group) {
  std::map<std::string, Settings> all;
  for (const std::string& id : group.children()) all[id] = group.open(id).attributes();
  return all;
}

}  // namespace

void Folder::require_own_files() const {
  h5::require_replaceable(path_ / "sweep.h5", "sweep");
  h5::require_replaceable(index_path(), "index");
  h5::require_replaceable(figures_path(), "figures");
}

void Folder::begin(const Sweep& sweep) const {
  std::error_code error;
  fs::create_directories(path_ / "trials", error);
  if (error) fail("cannot create {}: {}", (path_ / "trials").string(), error.message());
  h5::write_file(path_ / "sweep.h5", "sweep", [&](const h5::Group& root) {
    root.set_all(headline_of(sweep));
    root.write_texts("axes", sweep.axes);
    root.write_texts("ids", sweep.ids);
    root.write_texts("variants", sweep.variants);
    root.write_texts("selects", sweep.selects);
    root.set("is_halved", flag(sweep.is_halved));
    root.set("study", sweep.study);
    write_by_id(root.create("nested"), sweep.nested);
    write_by_id(root.create("edges"), sweep.edges);
  });
}

bool Folder::has_finished(const std::string& id) const {
  try {
    const Summary summary = load_record(trial_path(id)).summary;
    if (summary.status == status::interrupted || summary.is_worth_retrying) return false;
    if (summary.status != status::failed) load_model(trial_path(id));  // to have its checksums tested
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void Folder::remove_drafts(const std::string& id) const {
  for (const fs::path& file : fs::directory_iterator(path_ / "trials")) {
    if (file.extension() == ".part" && file.filename().string().starts_with(id)) fs::remove(file);
  }
}

Sweep Folder::sweep_of_all_trials() const {
  Sweep sweep;
  sweep.name = fs::absolute(path_ / "").parent_path().filename();
  for (const fs::path& file : fs::directory_iterator(path_ / "trials")) {
    if (file.extension() == ".h5") sweep.ids.push_back(file.stem());
  }
  std::ranges::sort(sweep.ids);
  sweep.variants.resize(sweep.ids.size());
  return sweep;
}

Results Folder::load() const {
  if (!fs::is_directory(path_ / "trials"))
    refuse("{}: this is not a results folder: it has no trials/", path_.string());
  Results results;
  Sweep& sweep = results.sweep;
  const bool is_listed = fs::exists(path_ / "sweep.h5");
  if (is_listed) {
    h5::read_file(path_ / "sweep.h5", "sweep", [&](const h5::Group& root) {
      const Settings about = root.attributes();
      sweep = {about.text("name"), root.read_texts("axes"), root.read_texts("ids"), root.read_texts("variants"), {}};
      if (root.has("selects")) sweep.selects = root.read_texts("selects");
      sweep.variants.resize(sweep.ids.size());
      sweep.selects.resize(sweep.ids.size(), about.text("select"));
      sweep.is_halved = about.is_set("is_halved");
      sweep.study = about.text("study");
      if (root.has("nested")) sweep.nested = read_by_id(root.open("nested"));
      if (root.has("edges")) sweep.edges = read_by_id(root.open("edges"));
    });
  } else {
    sweep = sweep_of_all_trials();
    results.notes.emplace_back("sweep.h5 is missing, so these are all the stored trials, current or not");
  }
  for (std::size_t i = 0; i < sweep.ids.size(); ++i) {
    if (!fs::exists(trial_path(sweep.ids[i]))) continue;
    try {
      Settings& settings = results.trials.emplace_back(load_record(trial_path(sweep.ids[i]))).settings;
      // These do not decide a trial, so they may have changed since it was stored.
      settings["experiment.name"] = sweep.name;
      if (is_listed) settings[select_key] = sweep.selects[i];
      if (!sweep.variants[i].empty()) settings[variant_key] = sweep.variants[i];
      if (sweep.is_halved) settings[search_key] = "halving";
      if (sweep.edges.contains(sweep.ids[i])) results.trials.back().facts.merge(Settings(sweep.edges.at(sweep.ids[i])));
      if (sweep.nested.contains(sweep.ids[i])) results.trials.back().metrics["nested"] = sweep.nested.at(sweep.ids[i]);
    } catch (const InputError& error) {
      results.notes.emplace_back(error.what());
    }
  }
  if (results.trials.size() < sweep.ids.size()) {
    results.notes.push_back(fmt::format("{} of the sweep's {} are not stored yet",
                                        sweep.ids.size() - results.trials.size(), count_of(sweep.ids.size(), "trial")));
  }
  if (!is_listed) {
    std::map<std::string, std::set<Value>> values;
    for (const TrialRecord& trial : results.trials) {
      for (const auto& [key, value] : trial.settings) {
        if (values[key].insert(value).second && values[key].size() == 2) sweep.axes.push_back(key);
      }
    }
  }
  return results;
}

void Folder::write_index(const Results& results) const {
  h5::write_file(index_path(), "index", [&](const h5::Group& root) {
    root.set_all(headline_of(results.sweep));
    root.write_table("trials", columns_of(results.trials), results.trials.size());
  });
}

std::vector<h5::Column> columns_of(std::span<const TrialRecord> trials) {
  std::vector<std::string> names{"id", "status", "reason", "primal", "dual", "gap", "train_seconds", "oracle_calls"};
  std::set<std::string> setting_names;
  std::set<std::string> metric_names;
  std::vector<Settings> rows;
  for (const TrialRecord& trial : trials) {
    const Summary& summary = trial.summary;
    Settings& row = rows.emplace_back(trial.settings);
    for (const auto& entry : row) setting_names.insert(entry.first);
    const std::array<Value, 8> figures{trial.id,     summary.status, summary.reason,  summary.primal,
                                       summary.dual, summary.gap(),  summary.seconds, summary.oracle_calls};
    for (std::size_t i = 0; i < figures.size(); ++i) row[names[i]] = figures[i];
    for (const auto& [split, values] : trial.metrics) {
      for (const auto& [name, value] : values)
        row[*metric_names.insert(fmt::format("{}.{}", split, name)).first] = value;
    }
  }
  names.insert(names.end(), setting_names.begin(), setting_names.end());
  names.insert(names.end(), metric_names.begin(), metric_names.end());

  std::vector<h5::Column> columns;
  for (const std::string& name : names) {
    const bool is_text = std::ranges::any_of(rows, [&](const Settings& row) {
      return row.contains(name) && std::holds_alternative<std::string>(row.at(name));
    });
    h5::Column& column = columns.emplace_back(h5::Column{name});
    for (const Settings& row : rows) {
      if (is_text) {
        column.texts.push_back(row.text(name));
      } else {
        column.numbers.push_back(row.contains(name) ? row.number(name) : NAN);
      }
    }
  }
  return columns;
}

}  // namespace ssvm
