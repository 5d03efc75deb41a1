// The data of each kind of chart, which present/charts.cpp, present/flame_graph.cpp and html.cpp write.
interface BandwidthChart {
  title: string;
  size_title: string;
  limit_title: string;
  curves: {
    name: string;
    limit_bytes_per_second: number | null;
    points: { benchmark: string; bytes: number; bytes_per_second: number }[];
  }[];
}

interface RooflineChart {
  title: string;
  memory: number | null;
  peaks: Record<string, number | null>;
  series: {
    name: string;
    points: {
      title: string;
      link: string;
      name: string;
      x: number;
      y: number;
      bytes_per_second: number | null;
      share_of_limit: number | null;
      reason: string | null;
    }[];
  }[];
}

interface Distribution {
  process: number;
  count: number;
  median: number;
  min: number | null;
  p25: number | null;
  p75: number | null;
  max: number | null;
  values: number[];
}

interface SampleCharts {
  name: string;
  metrics: { title: string; processes: Distribution[] }[];
}

interface TrendCharts {
  reports: { label: string; file: string; commit: string | null; date: string | null }[];
  trends: {
    title: string;
    points: [report: number, median_ns: number, min_ns: number, max_ns: number, fitted_ns: number][];
    changes: { shape: "step" | "creep"; from: number; to: number; label: string }[];
  }[];
}

interface TimelinesChart {
  /** One, or a base and a new one. */
  runs: (TimelineData | null)[];
  first_view: Stretch | null;
}

/** The stack and the work are those of the timeline. */
type FlameRow = [stack: number, work: number, count: number, ns: number];

interface FlameChart {
  whole: FlameRow[];
  /** Only if it differs. */
  steady: FlameRow[] | null;
}

type ChartData =
  | { kind: "bandwidth"; data: BandwidthChart[] }
  | { kind: "roofline"; data: RooflineChart[] }
  | { kind: "samples"; data: SampleCharts[] }
  | { kind: "trends"; data: TrendCharts }
  | { kind: "flame"; data: FlameChart }
  | { kind: "timelines"; data: TimelinesChart };

/** As an element's data-link, data-name, data-base and data-stretch hold it. */
type Link = Partial<Record<"link" | "name" | "base" | "stretch", string>>;
