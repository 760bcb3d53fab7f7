#include "report/figure_kinds.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/labels.hpp>

namespace ssvm {
namespace {

using Range = std::array<double, 4>;

/// Around the points, rounded outward to about a fiftieth of their span.
Range rounded_range(const std::vector<Series>& all) {
  Range range{HUGE_VAL, -HUGE_VAL, HUGE_VAL, -HUGE_VAL};
  for (const Series& series : all) {
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      range = {std::min(range[0], series.x[i]), std::max(range[1], series.x[i]), std::min(range[2], series.y[i]),
               std::max(range[3], series.y[i])};
    }
  }
  for (const std::size_t axis : {0, 2}) {
    const double span = range[axis + 1] - range[axis];
    const double unit = span > 0 ? std::pow(10, std::round(std::log10(span / 25))) : 1;
    range[axis] = (std::ceil(range[axis] / unit) - 1) * unit;
    range[axis + 1] = (std::floor(range[axis + 1] / unit) + 1) * unit;
  }
  return range;
}

void set_range(const FigureSpec& spec, Panel& panel) {
  if (spec.range.empty()) {
    panel.range = rounded_range(panel.series);
  } else {
    std::ranges::copy(spec.range, panel.range.begin());
  }
  // Equal scales would squash features of very different sizes into a sliver.
  const double aspect = (panel.range[3] - panel.range[2]) / (panel.range[1] - panel.range[0]);
  if (aspect > 3 || aspect < 1.0 / 3) panel.scales = "free";
}

Panel points(const FigureSpec& spec, const Plane& plane) {
  Panel panel{.x_label = plane.axis_names()[0], .y_label = plane.axis_names()[1], .series = plane.classes()};
  if (spec.rings) panel.series.push_back(plane.support_vectors());
  if (!spec.query.empty()) panel.series.push_back({"query", "query", 0, {spec.query[0]}, {spec.query[1]}});
  set_range(spec, panel);
  return panel;
}

/// The part of a·x + b·y + c = 0 that lies in the range.
Series line_in(const Range& range, double a, double b, double c) {
  const auto value = [&](double x, double y) { return a * x + b * y + c; };
  return zero_line(
      {value(range[0], range[2]), value(range[1], range[2]), value(range[0], range[3]), value(range[1], range[3])}, 2,
      range);
}

void add_hyperplanes(const Plane& plane, Panel& panel) {
  const Matrix at = plane.scores({"", "", 0, {0, 1, 0}, {0, 0, 1}});
  for (std::size_t k = 0; k < at.columns; ++k) {
    Series& line = panel.series.emplace_back(line_in(panel.range, at(1, k) - at(0, k), at(2, k) - at(0, k), at(0, k)));
    if (at.columns > 1)
      line = {"line", fmt::format("score of {} = 0", plane.model().fitted.labels[k]), k, line.x, line.y};
  }
}

void add_field(const FigureSpec& spec, const Plane& plane, Panel& panel) {
  constexpr double most_steps = 2000;
  const Range& range = panel.range;
  const auto steps_over = [&](double span) {
    return spec.step > 0 ? std::clamp(std::round(span / spec.step), 1.0, most_steps) : 250;
  };
  const double across = steps_over(range[1] - range[0]);
  const double up = steps_over(range[3] - range[2]);
  const auto columns = static_cast<std::size_t>(across) + 1;
  Series grid;
  for (std::size_t at = 0; at < columns * static_cast<std::size_t>(up + 1); ++at) {
    const std::size_t row = at / columns;
    grid.add(std::lerp(range[0], range[1], static_cast<double>(at % columns) / across),
             std::lerp(range[2], range[3], static_cast<double>(row) / up));
  }
  if (spec.kind == "decision-regions") panel.field = {"classes", columns, plane.predict(grid)};
  if (plane.model().fitted.labels.size() > 2) return;
  const std::vector<double> values = plane.decision_values(grid);
  panel.series.insert(panel.series.begin(), zero_line(values, columns, range));
  if (spec.kind == "decision-regions") return;
  const double largest = std::max({std::ranges::max(values), -std::ranges::min(values), 1e-300});
  panel.field = {"values", columns, values, spec.limit > 0 ? spec.limit : largest};
}

Panel implicit_space(const FigureSpec& spec, const Plane& plane) {
  Panel panel = points(spec, plane);
  const Weights& weights = plane.model().weights;
  const Series vectors = plane.support_vectors();
  if (vectors.x.size() < 2) fail("an implicit space needs two support vectors");
  for (Series& series : panel.series) {
    const Matrix z = plane.implicit_features(series);
    for (std::size_t i = 0; i < z.rows; ++i) std::tie(series.x[i], series.y[i]) = std::pair(z(i, 0), z(i, 1));
  }
  const auto axis = [&](std::size_t j, const char* name) {
    return fmt::format("{} = K(x, ({:.3g}, {:.3g}))", name, vectors.x[j], vectors.y[j]);
  };
  panel.x_label = axis(0, "z₀");
  panel.y_label = axis(1, "z₁");
  panel.scales = "equal";
  set_range(spec, panel);
  if (vectors.x.size() > 2) {
    panel.title = fmt::format("the first 2 of {} implicit features", vectors.x.size());
  } else if (weights.input.columns == 1) {
    const double intercept = weights.intercept.rows > 0 ? weights.intercept(0, 0) : 0;
    panel.series.insert(panel.series.begin(),
                        line_in(panel.range, weights.input(0, 0), weights.input(1, 0), intercept));
  }
  return panel;
}

Panel kernel_profile(const FigureSpec& spec, const Plane& plane) {
  const auto& expansion = plane.model().weights.expansion;
  if (!expansion) fail("a profile needs a kernel");
  const auto value_at = [kernel = expansion->kernel](double distance) {
    constexpr std::uint32_t column = 0;
    return kernel.values(std::array{RowView{&column, &distance, 1}}, std::array{RowView{}}, 1)(0, 0);
  };
  const double gamma = to_number(plane.model().kernel_terms.at(0).find("gamma")->text).value_or(1);
  const double farthest = spec.distance > 0 ? spec.distance : 3 / std::sqrt(gamma);
  Panel panel{
      .x_label = "distance between x and x′", .y_label = "K(x, x′)", .range = {0, farthest, 0, 1.05}, .scales = "free"};
  Series& curve = panel.series.emplace_back(Series{"line", fmt::format("rbf, γ = {:.4g}", gamma)});
  constexpr int steps = 300;
  for (int step = 0; step <= steps; ++step) curve.add(farthest * step / steps, value_at(farthest * step / steps));
  if (spec.pair.empty()) return panel;
  const Scaling& scaling = plane.model().encoding.scaling;
  const auto apart = [&](std::size_t c) {
    return (spec.pair[c] - spec.pair[2 + c]) * (scaling.empty() ? 1 : scaling.factor[c]);
  };
  const double distance = std::hypot(apart(0), apart(1));
  const double value = value_at(distance);
  panel.series.push_back({"guide",
                          fmt::format("({}, {}) to ({}, {}): distance {:.3f}, K = {:.3f}", spec.pair[0], spec.pair[1],
                                      spec.pair[2], spec.pair[3], distance, value),
                          0,
                          {0, distance, distance},
                          {value, value, 0}});
  return panel;
}

Panel lifted(const FigureSpec& spec, Panel panel) {
  const double x = spec.centre.empty() ? std::midpoint(panel.range[0], panel.range[1]) : spec.centre[0];
  const double y = spec.centre.empty() ? std::midpoint(panel.range[2], panel.range[3]) : spec.centre[1];
  for (Series& series : panel.series) {
    for (std::size_t i = 0; i < series.x.size(); ++i) series.z.push_back(std::hypot(series.x[i] - x, series.y[i] - y));
  }
  panel.z_label = "distance from the centre";
  return panel;
}

}  // namespace

std::vector<Panel> panels_of(const FigureSpec& spec, const Plane& plane) {
  Panel panel = spec.kind == "kernel-profile"   ? kernel_profile(spec, plane)
                : spec.kind == "implicit-space" ? implicit_space(spec, plane)
                                                : points(spec, plane);
  if (spec.kind == "hyperplanes") add_hyperplanes(plane, panel);
  if (spec.kind.starts_with("decision-")) add_field(spec, plane, panel);
  if (!spec.x_label.empty()) panel.x_label = spec.x_label;
  if (!spec.y_label.empty()) panel.y_label = spec.y_label;
  if (spec.kind == "lift") return {panel, lifted(spec, panel)};
  return {panel};
}

}  // namespace ssvm
