// Line of sight, and ways round obstacles, for every game's world.
namespace Navigation {

// A way keeps this share of the robot's radius free between its rim and all else.
constexpr double Margin = 0.2;
// A robot that has arrived sets off again only this many times its tolerance from the goal.
constexpr double Departure = 2.5;
// A way is planned again when it is this many seconds old, or its goal has moved.
constexpr double PlanLifetime = 0.25;
// A way with more corners than this costs more to plan, so lasts and suits a moving goal for longer.
constexpr double PlainCorners = 4;
// A search that fails costs most of all, so is repeated this many times less often.
constexpr double FailedPatience = 4;
// The seconds by which a turn lags behind a moving target, and so aims ahead of it.
constexpr double AimLag = 0.12;

// A robot, a fish or a ball.
struct Mover {
    int Id;
    Shape Disc;
    Point Velocity{};
};

Mover MoverOf(const GameWorld::Strategy::Body& body) { return {body.Id, {body, body.Radius}, {body.VX, body.VY}}; }

// What lies on the field in one tick.
struct Surroundings {
    double Width, Height;
    std::vector<Shape> Walls{}, Obstacles{};
    std::vector<Mover> Movers{};

    // The field and the walls of any game's world.
    template <class World>
    static Surroundings Of(const World& world) {
        Surroundings around{world.Width(), world.Height()};
        for (const Wall& wall : world.Rules().Walls) {
            around.Walls.push_back(wall.IsRound ? Shape{wall, wall.Length / 2} : Box(wall, wall.Length, wall.Width));
        }
        return around;
    }

    // Whether nothing but the bodies at its ends comes within `margin` of a line.
    bool LineOfSight(Point start, Point end, double margin) const {
        const auto meets = [&](const Shape& shape) { return Blocks(shape, start, end, std::max(margin, 0.0)); };
        const auto hides = [&](const Shape& body) { return meets(body) && Gap(body, start) > 0 && Gap(body, end) > 0; };
        return std::none_of(Obstacles.begin(), Obstacles.end(), hides) && std::none_of(Walls.begin(), Walls.end(), meets) &&
               std::none_of(Movers.begin(), Movers.end(), [&](const Mover& mover) { return hides(mover.Disc); });
    }

    // Where `me` may go. A mover at the goal is what it wants to reach, so isn't avoided.
    Space SpaceFor(const Mover& me, Point goal, double margin) const {
        Space space{Width, Height, Obstacles, me.Disc.Radius * (1 + margin)};
        for (const Mover& mover : Movers) {
            if (mover.Id != me.Id && Gap(mover.Disc, goal) > 0) space.Shapes.push_back(mover.Disc);
        }
        space.Shapes.insert(space.Shapes.end(), Walls.begin(), Walls.end());
        return space;
    }

    // The shortest way for `me`, or no points if there is none.
    std::vector<Point> Path(const Mover& me, Point goal) const {
        if (!std::isfinite(goal.X + goal.Y)) return {};
        const Space space = SpaceFor(me, goal, Margin);
        const std::optional<Point> end = space.FreePointNear(goal, me.Disc.Centre);
        return end ? Search(space, me.Disc.Centre, *end).Run() : std::vector<Point>();
    }

    // Where to steer so as to keep facing `target`, which may be a mover's centre.
    Point AimPoint(const Mover& me, Point target) const {
        for (const Mover& mover : Movers) {
            if (mover.Id == me.Id || !IsSame(mover.Disc.Centre, target)) continue;
            return {target.X + mover.Velocity.X * AimLag, target.Y + mover.Velocity.Y * AimLag};
        }
        return target;
    }
};

// What is next on a way: the turn in radians, and the metres to the way's end.
struct Leg {
    double Error, Remaining;
};

// Leads one robot along a way that it keeps from tick to tick.
class PathFollower {
public:
    // A point counts as reached within `tolerance` metres.
    explicit PathFollower(double tolerance) : tolerance_(tolerance) {}

    bool HasArrived() const { return hasArrived_; }

    // The next leg, or none if the robot has arrived or has no way.
    std::optional<Leg> Follow(const Surroundings& around, const Mover& me, double angle, Point goal, double time) {
        const Point here = me.Disc.Centre;
        const Surroundings wallsOnly{around.Width, around.Height, around.Walls};
        const double patience = std::max(isPushing_ ? FailedPatience : 1, static_cast<double>(path_.size()) - PlainCorners);
        const bool isCurrent = std::abs(time - plannedAt_) < PlanLifetime * patience &&
                               Distance(goal, goal_) < Departure * tolerance_ * patience;
        if (path_.size() == 1 || !isCurrent) {
            goal_ = goal;
            plannedAt_ = time;
            path_ = around.Path(me, goal);
            // Bodies can be pushed, or may move away, so only walls make a goal hopeless.
            isPushing_ = path_.empty();
            if (isPushing_) path_ = wallsOnly.Path(me, goal);
        }
        const Space tight = (isPushing_ ? wallsOnly : around).SpaceFor(me, goal, Margin / 2);
        while (path_.size() > 1 && (Distance(here, path_[0]) < tolerance_ || !tight.Blocker(here, path_[1], true))) {
            path_.erase(path_.begin());
        }
        if (path_.empty()) {
            hasArrived_ = false;
            return {};
        }
        double remaining = 0;
        for (std::size_t i = 0; i < path_.size(); ++i) remaining += Distance(i ? path_[i - 1] : here, path_[i]);
        // Beside a blocked goal the way's end may jump about, so any place as near will do.
        const bool isAsNear = Distance(here, goal) < Distance(path_.back(), goal) + Departure * tolerance_;
        hasArrived_ = remaining < tolerance_ || (hasArrived_ && isAsNear);
        if (hasArrived_) return {};
        return Leg{TurnToward(here, angle, path_[0]), remaining};
    }

private:
    double tolerance_;
    std::vector<Point> path_;
    Point goal_;
    double plannedAt_ = -Infinity;
    bool hasArrived_ = false, isPushing_ = false;
};

}  // namespace Navigation
