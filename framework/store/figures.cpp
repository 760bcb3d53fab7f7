#include "store/figures.hpp"

#include <algorithm>

#include "store/hdf5.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using h5::Group;

void write_panel(const Group& group, const Panel& panel) {
  group.set_all({{"title", panel.title},
                 {"x_label", panel.x_label},
                 {"y_label", panel.y_label},
                 {"z_label", panel.z_label},
                 {"scales", panel.scales},
                 {"field_style", panel.field.style},
                 {"field_limit", panel.field.limit}});
  group.write("range", std::vector(panel.range.begin(), panel.range.end()));
  if (const Field& field = panel.field; field.columns > 0)
    group.write("field", field.values, {field.values.size() / field.columns, field.columns});
  for (std::size_t s = 0; const Series& series : panel.series) {
    const Group own = group.create(fmt::format("series{}", s++));
    own.set_all({{"style", series.style}, {"label", series.label}, {"group", static_cast<double>(series.group)}});
    own.write("x", series.x);
    own.write("y", series.y);
    own.write("z", series.z);
  }
}

Panel read_panel(const Group& group) {
  const Settings about = group.attributes();
  Panel panel{about.text("title"), about.text("x_label"), about.text("y_label"), about.text("z_label"), {},
              about.text("scales")};
  const auto range = group.read<double>("range");
  for (std::size_t i = 0; i < panel.range.size(); ++i) panel.range[i] = range.at(i);
  if (group.has("field")) {
    panel.field = {about.text("field_style"), group.dimensions("field").at(1), group.read<double>("field"),
                   about.number("field_limit")};
  }
  while (group.has(fmt::format("series{}", panel.series.size()))) {
    const Group own = group.open(fmt::format("series{}", panel.series.size()));
    const Settings look = own.attributes();
    panel.series.push_back({look.text("style"), look.text("label"), look.count("group"), own.read<double>("x"),
                            own.read<double>("y"), own.read<double>("z")});
  }
  return panel;
}

}  // namespace

void save_figures(const std::filesystem::path& path, const std::vector<Figure>& figures) {
  h5::write_file(path, "figures", [&](const Group& root) {
    std::vector<std::string> names;
    const Group all = root.create("figures");
    for (const Figure& figure : figures) {
      const Group group = all.create(names.emplace_back(figure.name));
      group.set_all({{"title", figure.title}, {"groups", static_cast<double>(figure.groups)}});
      for (std::size_t p = 0; const Panel& panel : figure.panels)
        write_panel(group.create(fmt::format("panel{}", p++)), panel);
    }
    root.write_texts("order", names);
  });
}

std::vector<Figure> load_figures(const std::filesystem::path& path) {
  std::vector<Figure> figures;
  h5::read_file(path, "figures", [&](const Group& root) {
    for (const std::string& name : root.read_texts("order")) {
      if (!is_plain_name(name)) fail("{} cannot name a file", cite(name));
      const Group group = root.open("figures").open(name);
      const Settings about = group.attributes();
      auto& panels = figures.emplace_back(Figure{name, about.text("title"), about.count("groups")}).panels;
      while (group.has(fmt::format("panel{}", panels.size())))
        panels.push_back(read_panel(group.open(fmt::format("panel{}", panels.size()))));
      if (panels.empty()) fail("{} has no panel", cite(name));
    }
  });
  return figures;
}

}  // namespace ssvm
