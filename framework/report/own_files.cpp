#include "report/own_files.hpp"

#include <algorithm>

#include "store/figures.hpp"

namespace ssvm {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& file, std::string_view text) {
  return fs::is_regular_file(file) && read_bytes(file).find(text) != std::string::npos;
}

bool is_png(const fs::path& file) { return starts_with(file, "\x89PNG"); }

std::vector<std::string> stored_figures(const Folder& folder) {
  std::vector<std::string> names;
  if (is_vacant(folder.figures_path())) return names;
  for (const Figure& figure : load_figures(folder.figures_path())) names.push_back(figure.name);
  return names;
}

/// A figure that the experiment dropped has left its images, and may come back.
bool is_own_svg(const Folder& folder, const fs::path& file) {
  return holds(file, chart_mark) || (fs::exists(folder.figures_path()) && holds(file, "Produced by GNUPLOT"));
}

/// A PNG has no mark, so it is known by its figure.
bool is_own_png(const Folder& folder, fs::path file) {
  return is_png(file) && (is_own_svg(folder, file.replace_extension(".svg")) ||
                          std::ranges::count(stored_figures(folder), file.stem().string()) > 0);
}

}  // namespace

FileKind report_file() {
  return {"report", [](const fs::path& file) {
            return holds(file, "<table id=\"trials\">") && holds(file, "<h2>Provenance</h2>");
          }};
}

FileKind image_file(const Folder& folder, Image format) {
  return {"figure", [folder, format](const fs::path& file) {
            if (format == Image::pdf) return holds(file, pdf_mark);
            return format == Image::svg ? is_own_svg(folder, file) : is_own_png(folder, file);
          }};
}

void require_own_files(const Folder& folder, const std::vector<std::string>& new_figures) {
  folder.require_own_files();
  require_replaceable(folder.report_path(), report_file());
  std::vector<std::string> names = stored_figures(folder);
  names.insert(names.end(), new_figures.begin(), new_figures.end());
  for (const std::string& name : names) {
    // A foreign PDF is no reason to refuse: the report leaves it as it is, and says so.
    require_replaceable(folder.images_path() / (name + ".svg"), image_file(folder, Image::svg));
    require_replaceable(folder.images_path() / (name + ".png"), image_file(folder, Image::png));
  }
}

std::set<std::string> clear_charts(const Folder& folder) {
  std::error_code no_folder;
  std::vector<fs::path> files(fs::directory_iterator(folder.images_path(), no_folder), {});
  for (fs::path file : files) {
    if (file.extension() != ".svg" || !holds(file, chart_mark)) continue;
    fs::remove(file);
    if (is_png(file.replace_extension(".png"))) fs::remove(file);
    if (holds(file.replace_extension(".pdf"), pdf_mark)) fs::remove(file);
  }
  std::set<std::string> others;
  for (const fs::path& file : files) {
    if (fs::exists(file)) others.insert(file.stem());
  }
  return others;
}

}  // namespace ssvm
