#pragma once

#include <cstdint>
#include <string>

#include "store/figures.hpp"

namespace ssvm {

enum class Image : std::uint8_t { svg, png, pdf };

struct ImageFile {
  Image format;
  const char* extension;
};
/// Each figure is written in all of these.
inline constexpr std::array<ImageFile, 3> image_files{
    {{Image::svg, ".svg"}, {Image::png, ".png"}, {Image::pdf, ".pdf"}}};

/// In the SVG of each chart, to tell it from a user's file.
inline constexpr const char* chart_mark = "ssvm_chart";
/// A comment at the end of each PDF, likewise.
inline constexpr const char* pdf_mark = "% drawn by ssvm\n";

/// The bytes of the image, drawn by gnuplot. Throws with what to install if that is missing.
std::string draw(const Figure& figure, Image format);

/// A gnuplot string that can only ever be text: every byte is an octal escape, so no backtick reaches a shell.
std::string gnuplot_text(std::string_view text);
/// Runs a script whose one plot goes to standard output.
std::string run_gnuplot(const std::string& script);

}  // namespace ssvm
