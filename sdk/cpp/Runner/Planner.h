// Finds the shortest way for a disc among shapes, by A* on a lazy visibility graph. A shape's corners
// join the graph only once it has blocked an edge, so far shapes cost little.
namespace Navigation {

// A grown shape is drawn as a polygon whose sides turn by 30 degrees at each corner.
constexpr double Cos15 = 0.9659258262890683, Sin15 = 0.25881904510252074, Cos45 = 0.7071067811865476;
constexpr Point Normals[] = {
    {Cos15, Sin15},  {Cos45, Cos45},  {Sin15, Cos15},  {Cos15, -Sin15},  {Cos45, -Cos45},  {Sin15, -Cos15},
    {-Cos15, Sin15}, {-Cos45, Cos45}, {-Sin15, Cos15}, {-Cos15, -Sin15}, {-Cos45, -Cos45}, {-Sin15, -Cos15},
};
// The metres by which a corner or a moved goal clears its shape, so that rounding can't block it.
constexpr double Slack = 1e-6;
// A search gives up after testing this many edges, which bounds its time on an intricate map.
constexpr int MaxEdgeTests = 3000;
// A goal that isn't free moves in steps of this share of the clearance, and at most this many.
constexpr double GoalStep = 0.25;
constexpr int MaxGoalSteps = 64, MaxGoalPushes = 4;

Point Moved(Point start, Point toward, double metres) {
    const double share = metres / std::max(Distance(start, toward), Slack);
    return {start.X + (toward.X - start.X) * share, start.Y + (toward.Y - start.Y) * share};
}

// Where a disc's centre may be: Clearance from every shape and from the field's edges.
struct Space {
    double Width, Height;
    std::vector<Shape> Shapes;
    double Clearance;

    // The nearest point that keeps clear of the field's edges.
    Point Clamped(Point point) const {
        const double edge = Clearance + Slack;
        return {Clamp(point.X, edge, Width - edge), Clamp(point.Y, edge, Height - edge)};
    }

    // A shape in the way, if there is one. A line that `isLeaving` may begin too near.
    const Shape* Blocker(Point start, Point end, bool isLeaving) const {
        for (const Shape& shape : Shapes) {
            if (!Blocks(shape, start, end, Clearance)) continue;
            // A side of the polygon dips this far below its corners.
            const double allowed = (Gap(shape, start) + shape.Radius) * Cos15 - shape.Radius;
            if (!isLeaving || Blocks(shape, start, end, std::min(Clearance, allowed))) return &shape;
        }
        return nullptr;
    }

    // `goal` if the disc fits there, or else a place close by where it does.
    std::optional<Point> FreePointNear(Point goal, Point start) const {
        Point point = goal = Clamped(goal);
        const double step = GoalStep * Clearance;
        for (int push = 0; push < MaxGoalPushes; ++push) {
            const Shape* shape = Blocker(point, point, false);
            if (!shape) return point;
            // Deep inside a shape no side is clearly the nearest, so the one toward `start` is used.
            for (int i = 0; i < MaxGoalSteps && Gap(*shape, point) <= Slack - shape->Radius / 2; ++i) {
                point = Moved(point, start, step);
            }
            point = Clamped(Moved(NearestInCore(*shape, point), point, shape->Radius + Clearance + Slack));
        }
        // The goal is wedged between shapes, so ever wider rings around it are tried.
        std::optional<Point> best;
        for (int ring = 1; ring < MaxGoalSteps && !best; ++ring) {
            for (const Point normal : Normals) {
                point = Clamped({goal.X + normal.X * ring * step, goal.Y + normal.Y * ring * step});
                const bool isNearer = !best || Distance(start, point) < Distance(start, *best);
                if (isNearer && !Blocker(point, point, false)) best = point;
            }
        }
        return best;
    }
};

// One search for the way from a start to a free goal.
class Search {
public:
    Search(const Space& space, Point start, Point goal) : space_(space), isExpanded_(space.Shapes.size()) {
        nodes_.push_back({start, {}, State::Reached});
        nodes_.push_back({goal, {}, State::Waiting});
    }

    // The points after the start, or none if there is no way.
    std::vector<Point> Run() {
        Offer(Start, Goal);
        for (int tests = 0; !edges_.empty() && nodes_[Goal].Status == State::Waiting && tests < MaxEdgeTests;) {
            const std::size_t node = std::get<1>(edges_.top()), previous = std::get<2>(edges_.top());
            edges_.pop();
            if (nodes_[node].Status != State::Waiting) continue;
            ++tests;
            TestEdge(previous, node);
        }
        std::vector<Point> path;
        if (nodes_[Goal].Status != State::Reached) return path;
        for (std::size_t node = Goal; node != Start; node = nodes_[node].Previous) path.insert(path.begin(), nodes_[node].At);
        return path;
    }

private:
    static constexpr std::size_t Start = 0, Goal = 1;
    enum class State { Waiting, Reached, Buried };
    struct Node {
        Point At, Normal;
        State Status;
        // The length of the way to a reached node, and the node before it.
        double Length = 0;
        std::size_t Previous = Start;
    };
    // The estimated length of the whole way, the node that the edge reaches, and the one that it leaves.
    using Edge = std::tuple<double, std::size_t, std::size_t>;

    void TestEdge(std::size_t previous, std::size_t node) {
        const Point start = nodes_[previous].At, end = nodes_[node].At;
        const Shape* blocker = space_.Blocker(start, end, previous == Start);
        if (!blocker) {
            nodes_[node] = {end, {}, State::Reached, nodes_[previous].Length + Distance(start, end), previous};
            for (std::size_t other = 0; other < nodes_.size(); ++other) Offer(node, other);
            return;
        }
        if (node != Goal && Gap(*blocker, end) < space_.Clearance) nodes_[node].Status = State::Buried;
        if (!std::exchange(isExpanded_[blocker - space_.Shapes.data()], 1)) AddCorners(*blocker);
    }

    void AddCorners(const Shape& shape) {
        const double reach = (shape.Radius + space_.Clearance + Slack) / Cos15;
        for (const Point normal : Normals) {
            const Point corner = shape.At(std::copysign(shape.HalfLength, normal.X) + reach * normal.X,
                                          std::copysign(shape.HalfWidth, normal.Y) + reach * normal.Y);
            if (!IsSame(space_.Clamped(corner), corner)) continue;
            const Point turned{normal.X * shape.Cos - normal.Y * shape.Sin, normal.X * shape.Sin + normal.Y * shape.Cos};
            nodes_.push_back({corner, turned, State::Waiting});
            for (std::size_t previous = 0; previous < nodes_.size(); ++previous) Offer(previous, nodes_.size() - 1);
        }
    }

    // Queues an edge, unless it meets its corner too steeply to be part of a shortest way.
    void Offer(std::size_t previous, std::size_t node) {
        const Node &from = nodes_[previous], &to = nodes_[node];
        if (from.Status != State::Reached || to.Status != State::Waiting) return;
        const double length = Distance(from.At, to.At);
        const double inward = (to.At.X - from.At.X) * to.Normal.X + (to.At.Y - from.At.Y) * to.Normal.Y;
        if (previous == Start || std::abs(inward) <= Sin15 * length + Slack) {
            edges_.emplace(from.Length + length + Distance(to.At, nodes_[Goal].At), node, previous);
        }
    }

    const Space& space_;
    std::vector<char> isExpanded_;
    std::vector<Node> nodes_;
    std::priority_queue<Edge, std::vector<Edge>, std::greater<Edge>> edges_;
};

}  // namespace Navigation
