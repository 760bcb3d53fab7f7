#include "report/names.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "report/study.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

std::string with_spaces(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string data_in_words(const Settings& settings) {
  if (!settings.contains("data.train")) return boost::replace_all_copy(settings.text("data.generator"), "-", " ");
  const std::filesystem::path path = settings.text("data.train");
  const std::string file = path.filename();
  std::string stem = file.substr(0, file.find('.', 1));
  const bool names_split = stem.starts_with("train") || stem.starts_with("fold") || stem == "dev";
  if (!names_split) return stem;
  return path.has_parent_path() ? path.parent_path().filename().string() : settings.text("experiment.name");
}

std::string setting_in_words(const Settings& settings, const std::string& key) {
  std::string value = short_value(settings, key);
  if (key == "learner.name") return value == "svm" ? "SVM" : value == "crf" ? "CRF" : value;
  if (key == variant_key || key == "features.name") return value;
  if (key == "data.train" || key == "data.generator") return data_in_words(settings);
  if (key == "objective.c") return "C = " + value;
  if (key == "kernel.gamma") return "γ = " + value;
  const std::string noun = with_spaces(short_name(key, {}));
  return std::holds_alternative<double>(settings.at(key)) || key.starts_with("features.") ? noun + " " + value
                                                                                          : value + " " + noun;
}

std::string metric_in_words(const std::string& metric) {
  std::vector<std::string> parts = words(with_spaces(metric));
  for (std::string& part : parts) {
    if (has_word("f1 uas las map ndcg auc rmse mae", part))
      std::ranges::transform(part, part.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
    if (part == "iou") part = "IoU";
    if (part == "r2") part = "R²";
  }
  return join(parts, " ");
}

}  // namespace

std::string name_in_words(const Contest& contest, const Candidate& trial, const std::vector<std::string>& keys) {
  std::vector<std::string> shown{"learner.name", "objective.rescaling", "kernel.name", "features.name", "loss.name"};
  std::erase_if(shown, [&](const std::string& key) { return contest.one_of_each({key}).size() == 1; });
  // The variant comes last, since its name says nothing new where it only fixes other keys.
  std::vector<std::string> others = keys;
  std::ranges::stable_partition(others, [](const std::string& key) { return key != variant_key; });
  for (const std::string& key : others) {
    const std::size_t kinds = contest.one_of_each(shown).size();
    shown.push_back(key);
    if (contest.one_of_each(shown).size() == kinds) shown.pop_back();
  }
  std::vector<std::string> parts;
  for (const std::string& key : shown) {
    if (!trial.settings.text(key).empty()) parts.push_back(setting_in_words(trial.settings, key));
  }
  return join(parts);
}

std::string title_of(const Contest& contest) {
  const Settings& settings = contest.candidates.front().settings;
  const std::string data = short_value(settings, settings.contains("data.train") ? "data.train" : "data.generator");
  return boost::replace_first_copy(name_of(contest), data, data_in_words(settings));
}

std::string axis_title(const std::string& metric, const std::string& split) {
  return metric_title(split, metric_in_words(metric)) + (metric == "error" ? " (%)" : "");
}

}  // namespace ssvm
