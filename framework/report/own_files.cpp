#include "report/own_files.hpp"

#include "report/gnuplot.hpp"
#include "store/figures.hpp"
#include "support/files.hpp"

namespace ssvm {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& file, std::string_view text) {
  return fs::is_regular_file(file) && read_bytes(file).find(text) != std::string::npos;
}

void require_own_images(const Folder& folder, const std::string& name, bool is_stored) {
  const fs::path svg = folder.images_path() / (name + ".svg");
  const fs::path png = folder.images_path() / (name + ".png");
  if (holds(svg, chart_mark)) return;
  // A figure that the experiment dropped has left its images, and may come back.
  const bool has_own_svg = fs::exists(folder.figures_path()) && holds(svg, "Produced by GNUPLOT");
  if (!is_vacant(svg) && !has_own_svg) refuse_to_replace(svg, "figure");
  if (!is_vacant(png) && !((is_stored || has_own_svg) && holds(png, "\x89PNG"))) refuse_to_replace(png, "figure");
}

}  // namespace

void require_own_files(const Folder& folder, const std::vector<std::string>& new_figures) {
  folder.require_own_files();
  const fs::path report = folder.report_path();
  const bool is_own_report = holds(report, "<table id=\"trials\">") && holds(report, "<h2>Provenance</h2>");
  if (!is_vacant(report) && !is_own_report) refuse_to_replace(report, "report");

  std::set<std::string> stored;
  if (!is_vacant(folder.figures_path())) {
    for (const Figure& figure : load_figures(folder.figures_path())) stored.insert(figure.name);
  }
  for (const std::string& name : stored) require_own_images(folder, name, true);
  for (const std::string& name : new_figures) require_own_images(folder, name, stored.contains(name));
}

bool is_foreign_pdf(const fs::path& file) { return !is_vacant(file) && !holds(file, pdf_mark); }

std::set<std::string> clear_charts(const Folder& folder) {
  std::error_code no_folder;
  std::vector<fs::path> files(fs::directory_iterator(folder.images_path(), no_folder), {});
  for (fs::path file : files) {
    if (file.extension() != ".svg" || !holds(file, chart_mark)) continue;
    fs::remove(file);
    if (holds(file.replace_extension(".png"), "\x89PNG")) fs::remove(file);
    if (holds(file.replace_extension(".pdf"), pdf_mark)) fs::remove(file);
  }
  std::set<std::string> others;
  for (const fs::path& file : files) {
    if (fs::exists(file)) others.insert(file.stem());
  }
  return others;
}

}  // namespace ssvm
