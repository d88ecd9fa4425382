// What a botfield strategy sees. Write a class Client::Strategy::Player with void Move(IWorld*).
//
// Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to the
// right and y up, and angles are counter-clockwise from +x.
#ifndef BOTFIELD_IWORLD_H
#define BOTFIELD_IWORLD_H

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace GameWorld {
namespace Strategy {

constexpr double Pi = 3.14159265358979323846;
/// The colour of a drawing that names none, as 0xRRGGBB.
constexpr std::uint32_t DefaultColour = 0x7cfc9a;

/// A position on the field, in metres.
struct Point {
    /// The distance from the field's left edge, in metres.
    double X = 0;
    /// The distance from the field's lower edge, in metres.
    double Y = 0;

    /// The distance between the two centres.
    double DistanceTo(const Point& other) const { return std::hypot(other.X - X, other.Y - Y); }
};

/// A position, and a direction in radians.
struct Pose : Point {
    /// The direction, in radians counter-clockwise from +x. A quarter turn is about 1.57.
    double Angle = 0;

    /// How far to turn to face `other`, from -Pi to Pi. Positive is to the left.
    double AngleTo(const Point& other) const {
        return std::remainder(std::atan2(other.Y - Y, other.X - X) - Angle, 2 * Pi);
    }
};

/// A robot or an obstacle, where it is predicted to be when this tick's commands take effect.
struct Body : Pose {
    /// A number that is unique among units and obstacles.
    int Id = 0;
    /// The radius, in metres.
    double Radius = 0;
    /// The velocity, in metres a second.
    double VX = 0, VY = 0;
    /// The angular velocity, in radians a second counter-clockwise.
    double Spin = 0;
    /// Where a camera last saw it.
    Pose Raw;
    /// The age of the picture that Raw comes from, in seconds.
    double RawAge = 0;
};

/// A robot.
struct Unit : Body {
    /// Its team's number.
    int Team = 0;
    /// The robot is dead when its health is 0.
    int Health = 0;
    /// Minus the ticks of reload left, 0 when idle, or the ticks charged so far.
    int Charge = 0;
    /// The time left of the robot's shield, and of its faster reload, in seconds.
    double Shield = 0, FastReload = 0;
    /// Where its gun points, as the referee judges it. Angle is where it would stop.
    double Heading = 0;

    /// How far `other` is from where the gun points, from -Pi to Pi. Positive is to the left.
    double AimError(const Point& other) const { return Pose{{X, Y}, Heading}.AngleTo(other); }
};

/// A shot in flight, along its Angle.
struct Shot : Pose {
    /// The velocity along x, in metres a second.
    double VX = 0;
    /// The velocity along y, in metres a second.
    double VY = 0;
    /// The team that fired it.
    int Team = 0;
    /// The health that a hit takes.
    int Damage = 0;
};

enum class PickupKind { Health = 1, Reload = 2, Shield = 3 };

/// A disc on the floor that goes to the first robot to touch it.
struct Pickup : Point {
    /// The radius, in metres.
    double Radius = 0;
    /// The time until it vanishes, in seconds.
    double TimeLeft = 0;
    /// What it gives.
    PickupKind Kind = PickupKind::Health;
};

/// The disc that drains the enemies of the team that holds it. A robot is inside if its centre is.
struct ControlZone : Point {
    /// The radius is 0 if the rules have no zone.
    double Radius = 0;
    /// The team that holds it, or -1.
    int Holder = -1;
    /// The time until it moves, in seconds.
    double TimeLeft = 0;
    /// Where it moves to.
    Point Next;
};

/// A fixed box, with its Length along its Angle.
struct Wall : Pose {
    /// The size along its angle, in metres.
    double Length = 0;
    /// The size across its angle, in metres.
    double Width = 0;
    /// Whether it is a disc, whose diameter is its Length. Only a pool has discs.
    bool IsRound = false;
    /// Whether it is only light, which a ball rolls through. Only the general view tells this.
    bool IsProjected = false;
};

/// What holds for the whole match.
struct Rules {
    /// A seed for your own random numbers, so that a match repeats. std::rand is seeded with it.
    std::uint32_t Seed = 0;
    /// A unit's health at the start.
    int Health = 0;
    /// How long a gun takes to reload, and to charge fully, in ticks.
    int Reload = 0, FullCharge = 0;
    /// The health that a square hit at full charge takes.
    double Damage = 0;
    /// The time from one tick to the next, and the length of the match, in seconds.
    double Tick = 0, Duration = 0;
    /// The distance between the wheels in metres, and their speed at command 1 in metres a second.
    double Wheelbase = 0, TopSpeed = 0;
    /// The fixed walls.
    std::vector<Wall> Walls;
    /// A shot's speed, in metres a second. At 0 the gun is a beam that hits at once.
    double ShotSpeed = 0;
    /// Damage grows with this power of the charge.
    double ChargeExponent = 1;
    /// The fraction of the damage that a hit on a robot's very rim does.
    double RimDamage = 1;
    /// The fraction of the damage that a hit from the side or from behind does.
    double SideDamage = 1;
    /// The seconds for which the zone stays, and the health a second that its holder's enemies lose.
    double ZonePeriod = 0, ZoneDrain = 0;
};

/// The drawing methods, which every game's world has.
class ISketch {
public:
    /// Drawings last one tick, and only you see them.
    virtual void DrawLine(Point from, Point to, std::uint32_t colour = DefaultColour) = 0;
    /// Draws the outline of a circle.
    virtual void DrawCircle(Point centre, double radius, std::uint32_t colour = DefaultColour) = 0;
    /// Writes on the field.
    virtual void DrawText(Point at, const std::string& text, std::uint32_t colour = DefaultColour) = 0;
    /// Adds a point to the curve called `name` on the replay's page.
    virtual void Plot(const std::string& name, double value) = 0;

protected:
    ~ISketch() = default;
};

/// One tick of a duel. References into it hold only until Move returns.
class IWorld : public ISketch {
public:
    /// Your first live unit.
    virtual const Unit& Me() const = 0;
    /// The live enemy nearest to Me().
    virtual const Unit& Enemy() const = 0;
    /// Your live units.
    virtual const std::vector<Unit>& Mine() const = 0;
    /// The other teams' live units.
    virtual const std::vector<Unit>& Enemies() const = 0;
    /// Every team's units, dead ones too.
    virtual const std::vector<Unit>& Units() const = 0;
    /// The round bodies that can be pushed.
    virtual const std::vector<Body>& Obstacles() const = 0;
    /// Only duel-projected has shots in flight and pickups.
    virtual const std::vector<Shot>& Shots() const = 0;
    /// The pickups that lie on the floor.
    virtual const std::vector<Pickup>& Pickups() const = 0;
    /// The disc that drains the enemies of the team that holds it.
    virtual const ControlZone& Zone() const = 0;

    /// The tick's number, from 0.
    virtual int Tick() const = 0;
    /// The time played, in seconds.
    virtual double Time() const = 0;
    /// The time left, in seconds.
    virtual double TimeLeft() const = 0;
    /// Your team's number.
    virtual int Team() const = 0;
    /// The field's size along x, in metres.
    virtual double Width() const = 0;
    /// The field's size along y, in metres.
    virtual double Height() const = 0;
    /// What holds for the whole match.
    virtual const Strategy::Rules& Rules() const = 0;

    /// Sets the two motors, each from -1 to 1. A unit that isn't told to drive in a tick stops.
    virtual void Drive(const Unit& unit, double left, double right) = 0;
    /// Starts charging, if the gun is idle.
    virtual void StartCharging(const Unit& unit) = 0;
    /// Fires straight ahead, if the gun is charging. Damage grows with the charge.
    virtual void Fire(const Unit& unit) = 0;

    /// Whether no obstacle, wall or robot lies within `margin` metres of the line between two places.
    /// The bodies at its ends never count, nor does your only robot.
    virtual bool LineOfSight(Point from, Point to, double margin = 0) const = 0;
    /// The corners of the shortest way to `goal` that `unit` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    virtual std::vector<Point> Path(const Unit& unit, Point goal) const = 0;
    /// Drives to `goal` round whatever is in the way, and stops there. Call it in every tick.
    /// It returns whether the robot has arrived.
    virtual bool DriveTo(const Unit& unit, Point goal) = 0;
    /// Turns on the spot to face `target`. Call it in every tick.
    /// It returns whether the robot's gun points there now, within 0.05 radians.
    virtual bool TurnTo(const Unit& unit, Point target) = 0;

protected:
    ~IWorld() = default;
};

}  // namespace Strategy
}  // namespace GameWorld

#endif
