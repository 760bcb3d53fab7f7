#include "report/sheet.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace ssvm {
namespace {

constexpr double line_height = 16;
constexpr double character_width = 7.1;

double height_of(std::string_view text) {
  return text.empty() ? 0 : line_height * static_cast<double>(1 + std::ranges::count(text, '\n'));
}

double width_of(std::string_view text) {
  std::size_t longest = 0;
  while (!text.empty()) longest = std::max(longest, characters(take_line(text)));
  return character_width * static_cast<double>(longest);
}

double width_of_cells(const Panel& panel) {
  double widest = 0;
  for (const std::string& name : panel.x_names) widest = std::max(widest, width_of(name));
  for (const Panel::Cell& cell : panel.cells) widest = std::max(widest, width_of(cell.text));
  return std::round(widest + 14) * static_cast<double>(panel.x_names.size());
}

}  // namespace

Sheet::Sheet(const Figure& figure) {
  const std::size_t count = figure.panels.size();
  const std::size_t columns = count == 4 ? 2 : std::min<std::size_t>(count, 3);
  const double side = std::max(count > 2 ? 250.0 : 340.0, width_of_cells(figure.panels.front()));
  double left_margin = 72;
  constexpr double bottom_margin = 56;
  double right_margin = 24;
  double tallest = 0;
  for (const Panel& panel : figure.panels) {
    caption_height = std::max(caption_height, height_of(panel.title) + 8);
    if (panel.field.style == "values") right_margin = 92;
    const double aspect =
        panel.scales == "equal" ? (panel.range[3] - panel.range[2]) / (panel.range[1] - panel.range[0]) : 0.72;
    frames.push_back({0, 0, side / std::max(aspect, 1.0), side * std::min(aspect, 1.0)});
    for (const std::string& name : panel.y_names)
      left_margin = std::max(left_margin, width_of(name) + (panel.y_label.empty() ? 24 : 44));
    if (!panel.y_names.empty()) frames.back().height = 1.6 * line_height * static_cast<double>(panel.y_names.size());
    tallest = std::max(tallest, frames.back().height);
  }
  const double cell_width = left_margin + side + right_margin;
  const double cell_height = caption_height + tallest + bottom_margin;
  const double heading = height_of(figure.title) + (figure.title.empty() ? 8 : 18);
  const double panels_width = static_cast<double>(columns) * cell_width;
  width = std::max(panels_width, std::round(1.15 * width_of(figure.title)) + 16);
  for (std::size_t p = 0; p < count; ++p) {
    const std::size_t row = p / columns;
    frames[p].left = (width - panels_width + side - frames[p].width) / 2 +
                     static_cast<double>(p % columns) * cell_width + left_margin;
    frames[p].top = heading + static_cast<double>(row) * cell_height + caption_height;
  }
  height = std::round(frames.back().top + tallest + bottom_margin);
  lay_out_legend(figure);
}

void Sheet::lay_out_legend(const Figure& figure) {
  std::vector<const Series*> waiting;
  for (const Panel& panel : figure.panels) {
    for (const Series& series : panel.series) {
      const auto is_same = [&](const Series* other) {
        return other->label == series.label && other->style == series.style;
      };
      if (!series.label.empty() && !series.x.empty() && std::ranges::none_of(waiting, is_same))
        waiting.push_back(&series);
    }
  }
  std::ranges::stable_partition(waiting, [](const Series* series) { return series->style == "points"; });
  const auto width_of_entry = [&](std::size_t i) { return 40 + width_of(waiting[i]->label); };
  for (std::size_t i = 0; i < waiting.size(); ++i) width = std::max(width, std::round(width_of_entry(i)) + 8);
  double widest_row = 0;
  for (std::size_t first = 0, last = 0; first < waiting.size(); first = last) {
    double used = 0;
    double row_height = 0;
    for (; last < waiting.size(); ++last) {
      const bool starts_other_kind =
          waiting.size() > 4 && waiting[last]->style != waiting[first]->style && waiting[first]->style == "points";
      if (last > first && (used + width_of_entry(last) > width - 8 || starts_other_kind)) break;
      used += width_of_entry(last);
      row_height = std::max(row_height, height_of(waiting[last]->label) + 4);
    }
    widest_row = std::max(widest_row, used);
    double x = 6;
    for (std::size_t i = first; i < last; x += width_of_entry(i++)) legend.push_back({waiting[i], x, height + 8});
    height += row_height;
  }
  for (LegendEntry& entry : legend) entry.x += (width - widest_row) / 2;
  height += 6;
}

}  // namespace ssvm
