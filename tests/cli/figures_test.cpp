#include "store/figures.hpp"

#include "cli/workspace.hpp"
#include "store/trial.hpp"

namespace ssvm::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

auto near(const Numbers& expected, double tolerance = 1e-6) { return Pointwise(DoubleNear(tolerance), expected); }

struct Figures : Workspace {
  /// Runs a tutorial, and checks that every figure is drawn, and drawn again from the folder alone.
  void run_tutorial(const std::string& name, const std::vector<std::string>& expected) {
    ok("cp -r $SOURCE/experiments/tutorials t; ssvm run t/" + name +
       ".ini --out o; rm -r t; mv o/figures first; rm o/report.html; ssvm report o; diff -r first o/figures");
    for (const Figure& figure : load_figures(*this / "o/figures.h5")) figures[figure.name] = figure;
    ASSERT_EQ(figures.size(), expected.size());
    for (const std::string& figure : expected) {
      EXPECT_THAT(read("o/figures/" + figure + ".svg"), HasSubstr("</svg>"));
      EXPECT_THAT(read("o/figures/" + figure + ".png"), testing::StartsWith("\x89PNG"));
    }
  }

  std::string model_path(std::size_t trial) const {
    return *this / ("o/" + shown("o")[trial]["model"].get<std::string>());
  }
  const Panel& panel(const std::string& figure, std::size_t index = 0) const {
    return figures.at(figure).panels.at(index);
  }

  const Series& series(const std::string& figure, const std::string& label, std::size_t index = 0) const {
    const std::vector<Series>& all = panel(figure, index).series;
    return all.at(std::ranges::find(all, label, &Series::label) - all.begin());
  }

  double field_at(const std::string& figure, double x, double y) const {
    const auto& [style, columns, values, limit] = panel(figure).field;
    const auto& range = panel(figure).range;
    const double step = (range[1] - range[0]) / static_cast<double>(columns - 1);
    return values.at(std::lround((y - range[2]) / step) * columns + std::lround((x - range[0]) / step));
  }

  /// The page's DOM after `script` has run in it.
  std::string in_browser(const std::string& script) const {
    write("page.html", read("o/report.html") + "<script>" + script + "</script>");
    return ok(
        "chromium --headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update "
        "--disable-sync "
        "--user-data-dir=profile $([ $(id -u) != 0 ] || echo --no-sandbox) --dump-dom \"file://$PWD/page.html\"");
  }

  std::map<std::string, Figure> figures;
};

TEST_F(Figures, TheMulticlassTutorial) {
  run_tutorial("multiclass", {"training-data", "hyperplanes", "decision-regions"});
  EXPECT_NEAR(shown("o")[0]["primal"], 2.2023849, 1e-7);
  EXPECT_EQ(shown("o")[0]["metrics"]["train"]["error"], 8.0 / 200);
  const std::vector<Numbers> w{{-0.004457, -0.681831}, {-0.098946, 0.341158}, {0.103403, 0.340673}};
  const Matrix weights = load_model(model_path(0)).weights.input;
  for (std::size_t k = 0; k < 3; ++k) {
    EXPECT_THAT(Numbers({weights(0, k), weights(1, k)}), near(w[k], 1e-4));
    EXPECT_EQ(series("training-data", std::to_string(k + 1)).x.size(), Numbers({114, 41, 45})[k]);
    const Series& line = series("hyperplanes", "score of " + std::to_string(k + 1) + " = 0");
    ASSERT_THAT(line.x, testing::UnorderedElementsAre(-25, 24));
    for (const std::size_t end : {0, 1}) EXPECT_NEAR(w[k][0] * line.x[end] + w[k][1] * line.y[end], 0, 1e-2);
  }
  EXPECT_EQ(panel("decision-regions").field.columns, 491);
  EXPECT_THAT(Numbers({field_at("decision-regions", 0, -5), field_at("decision-regions", -20, -1),
                       field_at("decision-regions", 1, 9)}),
              ElementsAre(0, 1, 2));
}

TEST_F(Figures, TheKernelSpaceTutorial) {
  run_tutorial("kernel-space",
               {"points", "query", "kernel-profile", "implicit-space", "decision-two-vectors", "decision-three-vectors",
                "circle-lift", "circle-support-vectors", "similarity-ladder"});
  const Weights four = load_model(model_path(0)).weights;
  const Weights five = load_model(model_path(1)).weights;
  EXPECT_THAT(four.input.values, near({-6.7633276, 6.7633276}));
  EXPECT_THAT(five.input.values, near({-1.7081409, -5.9092572, 7.6173981}));
  EXPECT_THAT(Numbers({four.intercept(0, 0), five.intercept(0, 0)}), near({0, -0.4368602}));
  EXPECT_THAT(Numbers({field_at("decision-two-vectors", 0.2, 0.2), field_at("decision-three-vectors", 0.2, 0.2)}),
              near({-2.1970762, -2.2872421}));
  EXPECT_EQ(panel("decision-two-vectors").field.values.size(), 101 * 101);
  EXPECT_THAT(series("decision-three-vectors", "support vector").x, near({0.8, 0.4, 0.6}));
  EXPECT_THAT(lines_of(ok("echo '1:0.2 2:0.2' | ssvm predict --implicit-features " + model_path(0) + " -")),
              ElementsAre("z0,z1", testing::MatchesRegex("0\\.85214378[0-9]*,0\\.52729242[0-9]*")));

  EXPECT_THAT(series("points", "+1").y, near({0.6, 0.8}));
  EXPECT_THAT(series("query", "query").x, near({0.2}));
  EXPECT_THAT(panel("kernel-profile").series.at(0).x.back(), 2.97);
  EXPECT_THAT(panel("kernel-profile").series.at(1).x, near({0, 0.990, 0.990}, 1e-3));
  EXPECT_THAT(panel("kernel-profile").series.at(1).y, near({0.141, 0.141, 0}, 1e-3));
  EXPECT_THAT(series("implicit-space", "-1").x, near({0.81873075, 1}));
  EXPECT_THAT(series("implicit-space", "+1").y, near({1, 0.90483742}));
  EXPECT_THAT(series("implicit-space", "query").y, near({0.52729242}));
  EXPECT_THAT(series("implicit-space", "boundary").x,
              AllOf(testing::SizeIs(2), near(series("implicit-space", "boundary").y)));

  EXPECT_THAT(series("circle-lift", "+1", 1).z, AllOf(Not(testing::IsEmpty()), testing::Each(testing::Lt(0.3))));
  const Series& rings = series("circle-support-vectors", "support vector");
  EXPECT_GT(rings.x.size(), 5);
  for (std::size_t i = 0; i < rings.x.size(); ++i)
    EXPECT_NEAR(std::hypot(rings.x[i] - 0.5, rings.y[i] - 0.5), 0.3, 0.06);
  EXPECT_THAT(panel("similarity-ladder", 2).title,
              AllOf(HasSubstr("prototypes"), HasSubstr("test error"), HasSubstr("16 kernel evaluations")));
  for (std::size_t rung = 0; rung < 5; ++rung) EXPECT_FALSE(series("similarity-ladder", "boundary", rung).x.empty());
}

TEST_F(Figures, TheTableSortsInABrowser) {
  ok("ssvm run e.ini --out o --set objective.c=2,0.5,10 --set objective.risk=sum");
  EXPECT_THAT(in_browser("const order = [];"
                         "for (const _ of [1, 2]) { document.querySelector('#trials th button').click();"
                         "  order.push([...document.querySelectorAll('#trials tbody tr')].map(row => "
                         "row.cells[0].textContent).join(' ')); }"
                         "document.title = order.join(' / ');"),
              HasSubstr("<title>0.5 2 10 / 10 2 0.5</title>"));
  EXPECT_THAT(read("o/report.html"), AllOf(HasSubstr("The effect of C"), HasSubstr("Confusions"),
                                           Not(HasSubstr("kernel&apos;s width")), Not(HasSubstr("src=\"http"))));
}

TEST_F(Figures, UsersTextStaysText) {
  write("d.csv",
        "`touch hacked`,h,kind\n0,0,\"a\"\"`touch hacked`\nsecond "
        "@x_1\"\n5,1,<script>document.title='run'</script>\n1,5,café & $1\n");
  write("e.ini",
        "[data]\ntrain = d.csv\ntest = d.csv\n[figure f]\nkind = hyperplanes\ntitle = it's \"`touch hacked`\" <b>, \\n "
        "{{name}}\n");
  ok("ssvm run e.ini --out o");
  EXPECT_FALSE(fs::exists(*this / "hacked"));
  EXPECT_THAT(read("o/figures/f.svg"),
              AllOf(HasSubstr("it's \"`touch hacked`\" &lt;b>, \\n {{name}}"), HasSubstr("café &amp; $1"),
                    HasSubstr("second @x_1"), Not(HasSubstr("<script>"))));
  EXPECT_THAT(in_browser("addEventListener('load', () => document.title += ' ' + [...document.images].every(image => "
                         "image.naturalWidth > 0));"),
              AllOf(HasSubstr("<title>e true</title>"),
                    HasSubstr("<th>&lt;script&gt;document.title='run'&lt;/script&gt;</th>")));
}

TEST_F(Figures, WithoutGnuplotTrainingStillFinishes) {
  const Outcome outcome = run("PATH=$BUILD/bin ssvm run $SOURCE/experiments/tutorials/multiclass.ini --out o");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("install the package gnuplot-nox"));
  EXPECT_THAT(ok("ssvm report o; ls o/figures"), HasSubstr("hyperplanes.png"));
}

TEST_F(Figures, AnyLabelLeavesTheSvgWellFormed) {
  write("d.csv", "x,z,y\n0,0,a]]>\n1,1.5,&#x0;\n0.2,0.1,a]]>\n1.1,0.9,b\uFFFF\n");
  write("e.ini", "[data]\ntrain = d.csv\n[figure r]\nkind = points\n");
  ok("ssvm run e.ini --out o");
  const std::string shown =
      ok("/usr/bin/python3 -c \"import xml.etree.ElementTree as t; "
         "print(*t.parse('o/figures/r.svg').getroot().itertext())\"");
  EXPECT_THAT(shown, AllOf(HasSubstr("a]]>"), HasSubstr("&#x0;")));
}

}  // namespace
}  // namespace ssvm::test
