#include "report/gnuplot.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <span>
#include <system_error>

#include "report/sheet.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace ssvm {
namespace {

std::uint32_t colour_of(std::size_t group, std::size_t groups) {
  constexpr std::array<std::uint32_t, 10> palette{0x1f5fbf, 0x2e9e44, 0xd62728, 0xe69f00, 0x8e44ad,
                                                  0x17becf, 0x8c564b, 0xe377c2, 0x666666, 0x9a9a00};
  return palette[groups == 2 && group == 1 ? 2 : group % palette.size()];
}

std::uint32_t pale(std::uint32_t colour) {
  std::uint32_t result = 0;
  for (const unsigned shift : {0U, 8U, 16U}) result |= (255 - (255 - (colour >> shift & 255U)) / 4) << shift;
  return result;
}

/// 1, 2 or 5 times a power of ten, for at most seven labels: gnuplot's own choice can make them overlap.
double tick_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 6.5)));
  return power * (span <= 13 * power ? 2 : span <= 32.5 * power ? 5 : 10);
}

/// So that the same figure is the same file. Spaces keep the offsets that a PDF lists.
std::string without_date(std::string pdf) {
  const std::size_t start = pdf.rfind("/CreationDate (");
  if (start == std::string::npos) return pdf;
  const std::size_t length = pdf.find(')', start) + 1 - start;
  return pdf.replace(start, length, length, ' ');
}

class Script {
 public:
  Script(const Figure& figure, Image format) : figure_(figure), format_(format), sheet_(figure) {
    set_terminal();
    add("set encoding utf8\nunset key\nset tics out nomirror scale 0.6\nset border lc rgb '#444444' front\nset "
        "multiplot");
    if (!figure.title.empty())
      add("set label {} at {} center font 'DejaVu Sans Bold'", quoted(figure.title), at(sheet_.width / 2, 18));
    for (const Sheet::LegendEntry& entry : sheet_.legend) add_legend_entry(entry);
    for (std::size_t p = 0; p < figure.panels.size(); ++p) add_panel(figure.panels[p], sheet_.frames[p]);
    add("unset multiplot");
  }

  const std::string& text() const { return text_; }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> line, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), line, std::forward<Args>(args)...);
    text_ += '\n';
  }

  /// PNG has three times the pixels. Cairo measures type in points, and its markers are larger.
  void set_terminal() {
    constexpr double pixels_per_inch = 96;
    if (format_ == Image::svg) {
      add("set terminal svg size {},{} dynamic noenhanced font 'DejaVu Sans,12' background 'white' rounded{}",
          sheet_.width, sheet_.height, figure_.is_chart ? fmt::format(" name '{}'", chart_mark) : "");
    } else if (format_ == Image::png) {
      add("set terminal pngcairo size {},{} noenhanced font 'DejaVu Sans,9' fontscale 3 linewidth 3 pointscale 4.3 "
          "dashlength 3 rounded",
          3 * sheet_.width, 3 * sheet_.height);
    } else {
      add("set terminal pdfcairo size {}in,{}in noenhanced font 'DejaVu Sans,9' fontscale 0.75 linewidth 1 "
          "pointscale 1.1 rounded",
          sheet_.width / pixels_per_inch, sheet_.height / pixels_per_inch);
    }
  }

  /// In SVG, gnuplot writes &#x as it stands, and never escapes a >, which XML forbids after ]].
  std::string quoted(std::string text) const {
    if (format_ == Image::svg) {
      boost::replace_all(text, "&#x", "&#x26;#x");
      boost::replace_all(text, "]]>", "]]&#x3e;");
      for (const char* forbidden_in_xml : {"\uFFFE", "\uFFFF"}) boost::replace_all(text, forbidden_in_xml, "\uFFFD");
    }
    return gnuplot_text(text);
  }

  double across(double x) const { return x / sheet_.width; }
  double up(double y) const { return 1 - y / sheet_.height; }
  std::string at(double x, double y) const { return fmt::format("screen {},{}", across(x), up(y)); }

  std::string marker_of(const Series& series, double size) const {
    constexpr std::array markers{7, 9, 13, 11, 15, 6, 8, 12, 2};
    if (series.style == "rings") return fmt::format("pt 6 ps {} lc rgb 'black'", 1.9 * size);
    if (series.style == "query") return fmt::format("pt 5 ps {} lc rgb '#2e9e44'", 1.1 * size);
    const int marker = markers[series.group % markers.size()];
    return fmt::format("pt {} ps {} lc rgb '#{:06x}'", marker, marker == 7 ? size : 1.2 * size,
                       colour_of(series.group, figure_.groups));
  }

  std::string stroke_of(const Series& series) const {
    if (series.style == "boundary") return "lw 1.3 lc rgb 'black'";
    if (series.style == "guide") return "lw 1.2 dt (4,4) lc rgb '#555555'";
    return fmt::format("lw 1.8 lc rgb '#{:06x}'", colour_of(series.group, figure_.groups));
  }

  static bool has_markers(const Series& series) {
    return series.style == "points" || series.style == "rings" || series.style == "query" || series.style == "curve" ||
           series.style == "intervals";
  }
  static bool has_stroke(const Series& series) { return series.style == "curve" || !has_markers(series); }

  void add_legend_entry(const Sheet::LegendEntry& entry) {
    const auto& [series, x, y] = entry;
    if (has_stroke(*series)) add("set arrow from {} to {} nohead {}", at(x, y), at(x + 22, y), stroke_of(*series));
    if (has_markers(*series)) add("set label '' at {} point {}", at(x + 11, y), marker_of(*series, 0.8));
    add("set label {} at {} left", quoted(series->label), at(x + 27, y));
  }

  void add_axes(const Panel& panel, const Sheet::Frame& frame) {
    add("set lmargin at screen {}\nset rmargin at screen {}", across(frame.left), across(frame.left + frame.width));
    add("set tmargin at screen {}\nset bmargin at screen {}", up(frame.top), up(frame.top + frame.height));
    add("unset logscale\nunset colorbox\nset xrange [{}:{}]\nset yrange [{}:{}]", panel.range[0], panel.range[1],
        panel.range[2], panel.range[3]);
    if (panel.scales.starts_with("log-"))
      add("set logscale {}\nset format {} '%g'\nunset m{}tics\nset grid lt 1 lc rgb '#e6e6e6'",
          panel.scales == "log-x" ? 'x' : 'y', panel.scales == "log-x" ? 'x' : 'y',
          panel.scales == "log-x" ? 'x' : 'y');
    if (panel.scales != "log-x") add("set xtics {}", tick_step(panel.range[1] - panel.range[0]));
    // A tick's text is a format.
    for (std::size_t row = 0; row < panel.y_names.size(); ++row)
      add("set ytics {} ({} {})", row > 0 ? "add" : "", quoted(boost::replace_all_copy(panel.y_names[row], "%", "%%")),
          -static_cast<double>(row));
    for (std::size_t column = 0; column < panel.x_names.size(); ++column) {
      add("set xtics {} ({} {})", column > 0 ? "add" : "", quoted(panel.x_names[column]), column);
    }
    const double centre = frame.left + frame.width / 2;
    if (!panel.title.empty())
      add("set label {} at {} center", quoted(panel.title), at(centre, frame.top - sheet_.caption_height + 6));
    if (panel.z_label.empty()) {
      add("set label {} at {} center", quoted(panel.x_label), at(centre, frame.top + frame.height + 38));
      add("set label {} at {} center rotate by 90", quoted(panel.y_label),
          at(panel.y_names.empty() ? frame.left - 54 : 12, frame.top + frame.height / 2));
      return;
    }
    add("set lmargin at screen {}\nset rmargin at screen {}", across(frame.left + 0.17 * frame.width),
        across(frame.left + 0.85 * frame.width));
    add("set tmargin at screen {}\nset bmargin at screen {}", up(frame.top + 0.06 * frame.height),
        up(frame.top + 0.98 * frame.height));
    add("set view 80,30\nset xyplane 0\nset zrange [0:*]\nset grid xtics ytics ztics lt 1 lc rgb '#dddddd'");
    add("set xtics {} offset 0,-0.4\nset ytics {} offset 0.8,-0.2", (panel.range[1] - panel.range[0]) / 2,
        (panel.range[3] - panel.range[2]) / 2);
    add("set xlabel {} offset 0,-0.8\nset ylabel {} offset 0,-0.8", quoted(panel.x_label), quoted(panel.y_label));
    add("set label {} at {} center rotate by 90", quoted(panel.z_label),
        at(frame.left - 38, frame.top + frame.height / 2));
  }

  /// Returns the field's part of the plot command.
  std::string add_field(const Panel& panel, const Sheet::Frame& frame) {
    const Field& field = panel.field;
    add("$field << END");
    for (std::size_t first = 0; first < field.values.size(); first += field.columns)
      add("{:.4g}", fmt::join(std::span(field.values).subspan(first, field.columns), " "));
    add("END");
    if (field.style == "values") {
      add("set palette maxcolors 0\nset palette defined (-1 '#5b8fe0', 0 'white', 1 '#ec6a6a')\nset cbrange [{}:{}]",
          -field.limit, field.limit);
      add("set colorbox user origin {} size screen {},{}", at(frame.left + frame.width + 12, frame.top + frame.height),
          across(12), frame.height / sheet_.height);
      add("set label 'decision value' at {} center rotate by 90",
          at(frame.left + frame.width + 76, frame.top + frame.height / 2));
    } else {
      std::vector<std::string> colours(figure_.groups);
      for (std::size_t group = 0; group < figure_.groups; ++group)
        colours[group] = fmt::format("{} '#{:06x}'", group, pale(colour_of(group, figure_.groups)));
      add("set palette defined ({})\nset cbrange [0:{}]", fmt::join(colours, ", "), figure_.groups - 1);
    }
    const std::size_t rows = field.values.size() / field.columns;
    return fmt::format("$field matrix using ({} + $1 * {:e}):({} + $2 * {:e}):3 with image", panel.range[0],
                       (panel.range[1] - panel.range[0]) / static_cast<double>(field.columns - 1), panel.range[2],
                       (panel.range[3] - panel.range[2]) / static_cast<double>(rows - 1));
  }

  /// Returns the bars' part of the plot command.
  std::string add_bars(const Series& series, std::size_t number) {
    add("$bars{} << END", number);
    for (std::size_t i = 0; i < series.bars.size(); ++i)
      add("{} {} {} {}", series.x.at(i), series.y.at(i), series.bars[i].first, series.bars[i].second);
    add("END");
    return fmt::format("$bars{} with {}errorbars pt -1 lc rgb '#{:06x}'", number,
                       series.style == "intervals" ? 'x' : 'y', colour_of(series.group, figure_.groups));
  }

  void add_cell(const Panel::Cell& cell) {
    const auto channel = [&](double darkest) { return static_cast<unsigned>(255 - cell.shade * (255 - darkest)); };
    add("set object rectangle center {},{} size 1,1 behind fc rgb '#{:02x}{:02x}{:02x}' fs solid noborder", cell.x,
        cell.y, channel(110), channel(160), channel(225));
    if (cell.is_marked)
      add("set object rectangle center {},{} size 1,1 front fs empty border rgb 'black' lw 2", cell.x, cell.y);
    add("set label {} at {},{} center front", quoted(cell.text), cell.x, cell.y);
  }

  void add_panel(const Panel& panel, const Sheet::Frame& frame) {
    add_axes(panel, frame);
    std::vector<std::string> plots;
    for (const Panel::Cell& cell : panel.cells) add_cell(cell);
    if (!panel.cells.empty()) plots.emplace_back("NaN");
    if (panel.field.columns > 1) plots.push_back(add_field(panel, frame));
    std::size_t points = 0;
    for (const Series& series : panel.series) points += series.style == "points" ? series.x.size() : 0;
    const double size = points == 0 ? 0.7 : points < 30 ? 1.1 : points < 1000 ? 0.55 : 0.25;
    for (const Series& series : panel.series) {
      if (series.x.empty()) continue;
      if (!series.bars.empty()) plots.push_back(add_bars(series, plots.size()));
      add("$series{} << END", plots.size());
      for (std::size_t i = 0; i < series.x.size(); ++i) {
        add("{} {} {}{}", series.x[i], series.y.at(i), series.z.empty() ? 0 : series.z.at(i),
            series.style == "boundary" && i % 2 == 1 ? "\n" : "");
      }
      add("END");
      const std::string look = !has_stroke(series)   ? "points " + marker_of(series, size)
                               : has_markers(series) ? "linespoints lw 1.8 " + marker_of(series, size)
                                                     : "lines " + stroke_of(series);
      plots.push_back(
          fmt::format("$series{} using 1:2{} with {}", plots.size(), panel.z_label.empty() ? "" : ":3", look));
    }
    add("{} {}\nunset label\nunset arrow\nunset xlabel\nunset ylabel\nunset grid",
        panel.z_label.empty() ? "plot" : "splot", fmt::join(plots, ", "));
    add("set xtics autofreq offset 0,0\nset ytics autofreq offset 0,0");
  }

  const Figure& figure_;
  Image format_;
  Sheet sheet_;
  std::string text_;
};

}  // namespace

std::string gnuplot_text(std::string_view text) {
  std::string escaped = "\"";
  // XML cannot hold control characters.
  for (const unsigned char byte : text) escaped += fmt::format("\\{:03o}", byte < ' ' && byte != '\n' ? ' ' : byte);
  return escaped + '"';
}

std::string run_gnuplot(const std::string& script) {
  try {
    Process gnuplot({"gnuplot", "--default-settings"}, script);
    if (gnuplot.wait().status != 0) fail("gnuplot failed: {}", gnuplot.errors().substr(0, 1000));
    return gnuplot.output();
  } catch (const std::system_error& error) {
    fail("figures need gnuplot ({}); install the package gnuplot-nox, then run `ssvm report`", error.code().message());
  }
}

std::string draw(const Figure& figure, Image format) {
  const std::string image = run_gnuplot(Script(figure, format).text());
  return format == Image::pdf ? without_date(image) + pdf_mark : image;
}

}  // namespace ssvm
