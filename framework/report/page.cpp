#include "report/page.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "report/charts.hpp"
#include "report/comparisons.hpp"
#include "report/findings.hpp"
#include "report/gnuplot.hpp"
#include "report/heat_maps.hpp"
#include "report/own_files.hpp"
#include "report/page_template.hpp"
#include "report/sheet.hpp"
#include "report/table.hpp"
#include "report/weights.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "sweep/selection.hpp"

namespace ssvm {
namespace {

using Object = nlohmann::json::object_t;
using List = nlohmann::json::array_t;

constexpr std::string_view page_template =
#include "page.html.inc"
    ;

List list_of(const std::vector<std::string>& texts) { return {texts.begin(), texts.end()}; }

/// As an <img>, an SVG can run nothing, and its ids cannot clash with another's.
std::string data_url(std::string_view svg) {
  std::string url = "data:image/svg+xml,";
  for (const unsigned char c : svg) {
    const bool is_plain =
        c >= ' ' && c < 0x7F && std::string_view("%#<>\"'&").find(static_cast<char>(c)) == std::string_view::npos;
    url += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return url;
}

class Artist {
 public:
  explicit Artist(Folder folder) : folder_(std::move(folder)) {}

  /// Draws each figure for the page, and as files.
  List images(const std::vector<Figure>& figures) {
    std::vector<std::string> drawn(image_files.size() * figures.size());
    std::vector<std::string> errors(drawn.size());
    parallel_jobs(drawn.size(), [&](std::size_t i) {
      try {
        drawn[i] = draw(figures[i % figures.size()], image_files[i / figures.size()].format);
      } catch (const std::runtime_error& error) {
        errors[i] = error.what();
      }
    });
    List list;
    for (std::size_t i = 0; i < drawn.size(); ++i) {
      const Figure& figure = figures[i % figures.size()];
      const ImageFile& file = image_files[i / figures.size()];
      if (!errors[i].empty()) {
        problems.insert(errors[i]);
        continue;
      }
      if (file.format == Image::svg)
        list.emplace_back(
            Object{{"source", data_url(drawn[i])}, {"width", to_text(Sheet(figure).width)}, {"alt", figure.name}});
      std::filesystem::create_directories(folder_.images_path());
      const std::filesystem::path path = folder_.images_path() / (figure.name + file.extension);
      const FileKind kind = image_file(folder_, file.format);
      if (!is_replaceable(path, kind)) {
        problems.insert(fmt::format("{} is not a figure of ssvm's, and is left as it was", path.string()));
        continue;
      }
      write_whole(path, kind, drawn[i]);
    }
    return list;
  }

  std::set<std::string> problems;

 private:
  Folder folder_;
};

Object table_data(const TrialTable& table, const std::vector<bool>& is_best) {
  const auto class_of = [&](std::size_t c) { return table.is_numeric[c] ? "number" : ""; };
  List header;
  for (std::size_t c = 0; c < table.header.size(); ++c)
    header.emplace_back(Object{{"text", table.header[c]}, {"class", class_of(c)}});
  List rows;
  for (const std::vector<Cell>& row : table.rows) {
    List cells;
    for (const Cell& cell : row) {
      cells.emplace_back(Object{{"text", cell.text},
                                {"value", std::isnan(cell.number) ? "" : to_text(cell.number)},
                                {"class", class_of(cells.size())}});
    }
    rows.emplace_back(Object{{"cells", cells}, {"class", is_best[rows.size()] ? "best" : ""}});
  }
  return {{"header", header}, {"rows", rows}};
}

Object plain_data(const PlainTable& table, const std::string& caption = {}) {
  const auto cells_of = [&](const std::vector<std::string>& texts) {
    List cells;
    for (const std::string& text : texts)
      cells.emplace_back(Object{{"text", text}, {"class", table.is_numeric[cells.size()] ? "number" : ""}});
    return cells;
  };
  List rows;
  for (const std::vector<std::string>& row : table.rows) rows.emplace_back(Object{{"cells", cells_of(row)}});
  return {{"caption", caption}, {"header", cells_of(table.header)}, {"rows", rows}, {"notes", list_of(table.notes)}};
}

/// For the best trial or the only one, on the split that the summary shows.
List labels_data(const Contest& contest, const Folder& folder) {
  const Candidate* const trial = contest.best_or_only();
  if (trial == nullptr) return {};
  PlainTable table = label_table(folder.trial_path(trial->id));
  std::erase_if(table.rows, [&](const std::vector<std::string>& row) { return row[0] != reported_split(contest); });
  if (table.rows.empty()) return {};
  return {plain_data(table, fmt::format("{}: {}", name_of(contest), describe_settings(trial->settings, contest.axes)))};
}

/// The heaviest features and the transitions of each best trial that has those.
struct Learnt {
  Learnt(const std::vector<Contest>& contests, const Folder& folder) {
    constexpr std::size_t of_each_label = 8;
    for (const Contest& contest : contests) {
      const Candidate* const trial = contest.best_or_only();
      if (trial == nullptr || trial->metrics.empty()) continue;
      try {
        const StoredModel model = load_model(folder.trial_path(trial->id));
        std::ranges::move(transition_map(model, name_of(contest)), std::back_inserter(transitions));
        if (model.schema.format != "svmlight")
          features.emplace_back(
              plain_data(feature_table(model, of_each_label), name_of(contest) + ": each label's heaviest features"));
      } catch (const InputError&) {
        continue;  // it has none by name
      }
    }
  }

  List features;
  std::vector<HeatMap> transitions;
};

/// Empty if nothing can choose.
List champions_data(const Contest& contest) {
  Results chosen{{.axes = contest.axes}, {}, {}};
  std::vector<bool> is_best;
  for (const Candidate* champion : contest.champions()) {
    chosen.trials.push_back(*champion);
    is_best.push_back(champion == contest.best());
  }
  if (chosen.trials.empty()) return {};
  const auto& repeats = chosen.trials.front().repeat_metrics;
  const bool has_repeats = !repeats.empty() && repeats.begin()->second.size() > 1;
  for (TrialRecord& trial : chosen.trials) {
    if (!has_repeats) trial.repeat_metrics = trial.fold_metrics;
  }
  Object data = table_data(TrialTable(chosen, TrialTable::Detail::brief), is_best);
  data.emplace("has_spread", contest.is_measured("cv"));
  data.emplace("spread_over", has_repeats ? "repeats" : "folds");
  return {data};
}

/// What `make` gives for each contest, one after another.
template <class Make>
auto for_all(const std::vector<Contest>& contests, const Make& make) {
  std::invoke_result_t<Make, const Contest&> all;
  for (const Contest& contest : contests) std::ranges::move(make(contest), std::back_inserter(all));
  return all;
}

List maps_data(const std::vector<HeatMap>& maps) {
  List list;
  for (const HeatMap& map : maps) {
    List rows;
    for (const auto& row : map.cells) {
      List cells;
      for (const HeatMap::Cell& cell : row) {
        cells.emplace_back(Object{{"text", cell.text},
                                  {"shade", fmt::format("{:.2f}", cell.shade)},
                                  {"class", cell.is_marked ? "marked" : ""}});
      }
      rows.emplace_back(Object{{"label", map.row_names[rows.size()]}, {"cells", cells}});
    }
    list.emplace_back(Object{{"caption", map.caption},
                             {"corner", map.corner},
                             {"columns", list_of(map.column_names)},
                             {"rows", rows},
                             {"class", map.column_names.size() > 12 ? "dense" : ""}});
  }
  return list;
}

/// Each key with all the values that it takes in the trials.
List merged(const Results& results, Settings TrialRecord::* member) {
  std::map<std::string, std::vector<std::string>> values;
  for (const TrialRecord& trial : results.trials) {
    for (const auto& [key, value] : trial.*member) {
      if (std::ranges::count(values[key], to_text(value)) == 0) values[key].push_back(to_text(value));
    }
  }
  List list;
  for (const auto& [key, texts] : values)
    list.emplace_back(Object{{"key", key}, {"value", key == "started" ? std::ranges::min(texts) : join(texts)}});
  return list;
}

std::string overview(const Results& results) {
  std::map<std::string, std::size_t> counts;
  for (const TrialRecord& trial : results.trials) ++counts[trial.summary.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [outcome, count] : counts) parts.push_back(fmt::format("{} {}", count, outcome));
  return fmt::format("{}: {}.", count_of(results.trials.size(), "trial"), join(parts));
}

}  // namespace

std::vector<std::string> write_report(const Results& results, const Folder& folder) {
  Artist artist(folder);
  const auto declared =
      std::filesystem::exists(folder.figures_path()) ? load_figures(folder.figures_path()) : std::vector<Figure>();
  std::set<std::string> taken = clear_charts(folder);
  for (const Figure& figure : declared) taken.insert(figure.name);
  const List figures = artist.images(declared);
  const Study study(results, folder);
  const std::vector<Contest>& contests = study.contests();
  const auto confusions = [&](const Contest& contest) { return confusion_matrices(contest, folder); };
  List sections;
  const auto add_section = [&](const std::string& heading, const List& images, const List& maps,
                               const List& tables = {}) {
    if (!images.empty() || !maps.empty() || !tables.empty())
      sections.emplace_back(Object{{"heading", heading}, {"images", images}, {"maps", maps}, {"tables", tables}});
  };
  Charts charts(study, taken);
  const auto for_each_contest = [&](std::vector<Figure> (Charts::*chart)(const Contest&)) {
    return artist.images(for_all(contests, std::bind_front(chart, &charts)));
  };
  // Colours go to the kinds of trial in the order in which they are first drawn.
  const List effects_of_c = for_each_contest(&Charts::metric_against_c);
  const PlainTable comparisons = comparisons_of(study);
  add_section("The systems, with 95% intervals", for_each_contest(&Charts::systems), {},
              comparisons.rows.empty() ? List() : List{plain_data(comparisons)});
  add_section("Slack against margin", artist.images(charts.differences()), {});
  add_section("The effect of C, with bars of one standard error", effects_of_c, {});
  add_section("Learning curves, with bars of one standard error", artist.images(charts.learning_curves()), {});
  add_section("C and the kernel's width", for_each_contest(&Charts::c_by_gamma), {});
  add_section("Convergence", for_each_contest(&Charts::convergence), {});
  add_section("By label", {}, {},
              for_all(contests, [&](const Contest& contest) { return labels_data(contest, folder); }));
  add_section("Reliability", for_each_contest(&Charts::reliability), {});
  const Learnt learnt(contests, folder);
  add_section("What the model has learnt", {}, maps_data(learnt.transitions), learnt.features);
  add_section("Confusions", {}, maps_data(for_all(contests, confusions)));

  Findings findings(results, study);
  findings.cautions.insert(findings.cautions.end(), results.notes.begin(), results.notes.end());
  findings.cautions.insert(findings.cautions.end(), artist.problems.begin(), artist.problems.end());
  const std::vector<const TrialRecord*> best = winners(results);
  std::vector<bool> is_best;
  is_best.reserve(results.trials.size());
  for (const TrialRecord& trial : results.trials) is_best.push_back(std::ranges::count(best, &trial) > 0);

  const bool has_summary = contests.size() > 1 && study.rows().size() > 1;
  write_whole(
      folder.report_path(), report_file(),
      fill_template(page_template, Object{{"name", results.sweep.name},
                                          {"overview", overview(results)},
                                          {"answers", list_of(findings.answers)},
                                          {"summary", has_summary ? List{plain_data(study.table(true))} : List()},
                                          {"champions", has_summary ? List() : for_all(contests, champions_data)},
                                          {"cautions", list_of(findings.cautions)},
                                          {"has_figures", !figures.empty()},
                                          {"figures", figures},
                                          {"trials", table_data(TrialTable(results), is_best)},
                                          {"reasons", list_of(reasons_of(results))},
                                          {"sections", sections},
                                          {"settings", merged(results, &TrialRecord::settings)},
                                          {"provenance", merged(results, &TrialRecord::provenance)}}));
  return {artist.problems.begin(), artist.problems.end()};
}

}  // namespace ssvm
