#include "report/plane.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

namespace ssvm {
namespace {

std::array<double, 2> point_of(RowView row) {
  std::array<double, 2> point{};
  for (std::size_t k = 0; k < row.size; ++k) point.at(row.column[k]) = row.value[k];
  return point;
}

}  // namespace

Plane::Plane(const Trial& trial, Model model, const Registry& registry)
    : trial_(trial), predictor_(std::move(model), registry) {}

std::array<std::string, 2> Plane::axis_names() const {
  const std::vector<TableColumn>& columns = trial_.corpus->schema.columns;
  if (columns.size() == 2 && !to_number(columns[0].name)) return {columns[0].name, columns[1].name};
  return {"x₁", "x₂"};
}

std::vector<Series> Plane::classes() const {
  std::vector<Series> classes;
  for (const std::string& label : model().fitted.labels) classes.push_back({"points", label, classes.size()});
  const Examples& examples = trial_.task->train();
  for (std::size_t e = 0; e < examples.size(); ++e) {
    const auto [x, y] = point_of(examples.data().rows[e]);
    if (!std::isnan(x + y)) classes.at(*examples[e].truth).add(x, y);
  }
  return classes;
}

Series Plane::support_vectors() const {
  Series rings{"rings", trial_.options.is_svm() ? "support vector" : "stored point"};
  const auto& expansion = model().weights.expansion;
  if (!expansion) return rings;
  const Scaling& scaling = model().encoding.scaling;
  for (const RowView row : views_of(expansion->support_vectors)) {
    auto point = point_of(row);
    if (!scaling.empty()) {
      for (std::size_t c = 0; c < 2; ++c)
        point[c] = scaling.shift[c] + (scaling.factor[c] != 0 ? point[c] / scaling.factor[c] : 0);
    }
    rings.add(point[0], point[1]);
  }
  return rings;
}

std::shared_ptr<const Examples> Plane::bind(const Series& points) const {
  Dataset data;
  RowCollector rows;
  const std::vector<std::uint64_t>& ids = model().encoding.feature_ids;
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    rows.add_sorted(std::array{Feature{ids[0], points.x[i]}, Feature{ids[1], points.y[i]}});
    data.add_line("", i + 1);
    data.end_example();
  }
  data.rows = std::move(rows).finish();
  return predictor_.bind(std::move(data));
}

std::vector<double> Plane::predict(const Series& points) const {
  const std::vector<std::string>& labels = model().fitted.labels;
  const Predictions predictions = predictor_.predict(*bind(points));
  std::vector<double> indices;
  indices.reserve(points.x.size());
  for (const std::string& label : predictions.predicted)
    indices.push_back(static_cast<double>(std::ranges::find(labels, label) - labels.begin()));
  return indices;
}

Matrix Plane::scores(const Series& points) const { return predictor_.line_scores(*bind(points)).values; }

std::vector<double> Plane::decision_values(const Series& points) const {
  const Matrix table = scores(points);
  std::vector<double> values(table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) values[i] = table.columns == 1 ? table(i, 0) : table(i, 1) - table(i, 0);
  return values;
}

Matrix Plane::implicit_features(const Series& points) const {
  return predictor_.implicit_features(*bind(points), 0, points.x.size());
}

Series zero_line(const std::vector<double>& values, std::size_t columns, const std::array<double, 4>& range) {
  Series line{"boundary", "boundary"};
  const std::size_t rows = values.size() / columns;
  const auto add_crossing = [&](std::size_t a, std::size_t b) {
    if ((values[a] > 0) == (values[b] > 0)) return;
    const double share = values[a] / (values[a] - values[b]);
    const auto between = [&](std::size_t from, std::size_t to, std::size_t count) {
      return std::lerp(static_cast<double>(from), static_cast<double>(to), share) / static_cast<double>(count - 1);
    };
    line.add(std::lerp(range[0], range[1], between(a % columns, b % columns, columns)),
             std::lerp(range[2], range[3], between(a / columns, b / columns, rows)));
  };
  for (std::size_t at = 0; at + columns < values.size(); ++at) {
    if (at % columns + 1 == columns) continue;
    const std::array corners{at, at + 1, at + columns + 1, at + columns};
    for (std::size_t side = 0; side < corners.size(); ++side)
      add_crossing(corners[side], corners[(side + 1) % corners.size()]);
  }
  return line;
}

}  // namespace ssvm
