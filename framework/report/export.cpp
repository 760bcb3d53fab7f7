#include "report/export.hpp"

#include <nlohmann/json.hpp>
#include <ssvm/labels.hpp>

#include "report/resampling.hpp"
#include "support/text.hpp"
#include "sweep/selection.hpp"

namespace ssvm {
namespace {

using Json = nlohmann::ordered_json;

Json object_of(const Settings& values) {
  Json object = Json::object();
  for (const auto& [key, value] : values) {
    const double* const number = std::get_if<double>(&value);
    if (number == nullptr) {
      object[key] = to_text(value);
    } else if (*number == std::floor(*number) && std::abs(*number) <= 0x1p53) {
      object[key] = static_cast<std::int64_t>(*number);
    } else {
      object[key] = *number;
    }
  }
  return object;
}

}  // namespace

std::string to_csv(const Results& results) {
  PlainTable table;
  table.rows.resize(results.trials.size());
  for (const h5::Column& column : columns_of(results.trials)) {
    table.add_column(column.name, column.texts.empty());
    for (std::size_t r = 0; r < table.rows.size(); ++r) {
      const bool is_absent = column.texts.empty() && std::isnan(column.numbers[r]);
      table.rows[r].push_back(!column.texts.empty() ? column.texts[r] : is_absent ? "" : to_text(column.numbers[r]));
    }
  }
  return render(table, "csv");
}

std::string to_json(const Results& results, const std::function<std::string(const TrialRecord&)>& model_path,
                    const std::function<bool(const TrialRecord&)>& is_wanted) {
  const std::vector<const TrialRecord*> best = winners(results);
  Json trials = Json::array();
  for (const TrialRecord& trial : results.trials) {
    if (!is_wanted(trial)) continue;
    const Summary& summary = trial.summary;
    Json entry{{"id", trial.id},
               {"model", model_path(trial)},
               {"settings", object_of(trial.settings)},
               {"status", summary.status}};
    if (!summary.reason.empty()) entry["reason"] = summary.reason;
    if (trial.facts.contains("warning")) entry["warning"] = trial.facts.text("warning");
    for (const auto& [name, value] :
         {std::pair("primal", summary.primal), std::pair("dual", summary.dual), std::pair("gap", summary.gap())}) {
      if (!std::isnan(value)) entry[name] = value;
    }
    for (const Bounds& round : summary.rounds)
      entry["rounds"].push_back({{"primal", round.primal}, {"dual", round.dual}});
    entry["train_seconds"] = summary.seconds;
    entry["passes"] = static_cast<std::uint64_t>(summary.passes);
    entry["oracle_calls"] = static_cast<std::uint64_t>(summary.oracle_calls);
    if (trial.facts.contains("support_vectors")) entry["support_vectors"] = trial.facts.count("support_vectors");
    entry["best"] = std::ranges::count(best, &trial) > 0;
    entry["metrics"] = Json::object();
    for (const auto& [split, values] : trial.metrics) entry["metrics"][split] = object_of(values);
    for (const auto& [name, values] : trial.repeat_metrics) {
      if (values.size() > 1) entry["repeats"][name] = {{"values", values}, {"deviation", deviation(values)}};
    }
    trials.push_back(std::move(entry));
  }
  // A path need not be UTF-8.
  return trials.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_json(const std::vector<Predictor::Alternative>& outputs) {
  Json list = Json::array();
  for (const auto& [labels, score] : outputs) list.push_back({{"labels", labels}, {"score", score}});
  return Json{{"outputs", list}}.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_json(const PlainTable& table) {
  Json rows = Json::array();
  for (const std::vector<std::string>& row : table.rows) {
    Settings cells;
    for (std::size_t c = 0; c < row.size(); ++c)
      cells[table.header[c]] = table.is_numeric[c] ? Value(to_number(row[c]).value_or(NAN)) : row[c];
    rows.push_back(object_of(cells));
  }
  return rows.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace ssvm
