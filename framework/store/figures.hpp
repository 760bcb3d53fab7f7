// What a figure shows, with no word on how it is drawn.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace ssvm {

struct Series {
  /// points, rings, query, line, curve (points joined), boundary (pairs of points), intervals or guide.
  std::string style;
  std::string label = {};  // empty: not in the legend
  std::size_t group = 0;   // picks the colour and the marker
  std::vector<double> x = {}, y = {}, z = {};
  /// Of a chart: each point's range, in y for a curve and in x for intervals.
  std::vector<std::pair<double, double>> bars = {};

  void add(double at_x, double at_y) {
    x.push_back(at_x);
    y.push_back(at_y);
  }
};

/// Values on a grid that spans the panel, by rows from the bottom.
struct Field {
  std::string style = {};  // empty, classes or values
  std::size_t columns = 0;
  std::vector<double> values = {};
  double limit = 0;  // colours run from −limit to limit
};

struct Panel {
  /// A shaded square of side 1, with a text.
  struct Cell {
    double x, y;
    std::string text;
    double shade;  // from 0 to 1
    bool is_marked;
  };

  std::string title = {}, x_label = {}, y_label = {}, z_label = {};  // with a z label, it has three axes
  std::array<double, 4> range{};                                     // x from, x to, y from, y to
  std::string scales = "equal";                                      // equal, free, log-x or log-y
  Field field = {};
  std::vector<Series> series = {};
  std::vector<std::string> y_names = {};  // of a chart: in place of the numbers 0, −1, −2...
  std::vector<std::string> x_names = {};  // likewise for 0, 1, 2...
  std::vector<Cell> cells = {};
};

struct Figure {
  std::string name, title;
  std::size_t groups = 0;
  std::vector<Panel> panels = {};
  bool is_chart = false;  // it is drawn afresh from the trials, and never stored
};

void save_figures(const std::filesystem::path& path, const std::vector<Figure>& figures);
std::vector<Figure> load_figures(const std::filesystem::path& path);

}  // namespace ssvm
