// Answers with all that it was told, so that cases.json can check an SDK's every field.
#include "Common/IWorld.h"

using namespace GameWorld::Strategy;

namespace Client::Strategy {

class Player {
public:
    void Move(IWorld* world) {
        for (const Unit& unit : world->Mine()) {
            world->Drive(unit, 4 * unit.VX + 0.5, world->Tick() == 9 ? NAN : -unit.Spin);
            if (unit.Charge == 0) world->StartCharging(unit);
            if (unit.Charge > 20) world->Fire(unit);
        }
        const auto at = [](double x, double y) { return Point{x, y}; };
        const Unit &me = world->Me(), &enemy = world->Enemy();
        const Rules& rules = world->Rules();
        world->DrawLine(at(world->Tick(), world->Time()), at(world->TimeLeft(), world->Team()), 1);
        world->DrawLine(at(world->Width(), world->Height()), at(rules.Seed % 1000, rules.FullCharge), 2);
        if (!rules.Walls.empty()) world->DrawLine(rules.Walls[0], at(rules.Walls[0].Length, rules.Walls[0].Width), 3);
        std::vector<Body> bodies{me, enemy};
        if (!world->Obstacles().empty()) bodies.push_back(world->Obstacles().back());
        for (const Body& body : bodies) {
            world->DrawLine(body, at(body.Angle, body.Radius), body.Id);
            world->DrawLine(at(body.VX, body.VY), at(body.Spin, body.RawAge), body.Id);
            world->DrawCircle(body.Raw, body.Raw.Angle, body.Id);
        }
        world->DrawLine(at(enemy.Team, enemy.Health), at(enemy.Charge, world->Enemies().size()), 4);
        world->DrawText(me, "ééééééééééééééééééééééééé is cut", 0xff8800);
        world->Plot("angle", std::round(me.AngleTo(enemy) * 1000) + 0.5);
        world->Plot("distance", std::round(me.DistanceTo(enemy) * 1000));
        world->Plot("left out", INFINITY);
        for (const Shot& shot : world->Shots()) {
            world->DrawLine(shot, at(shot.VX, shot.VY), shot.Team);
            world->DrawLine(at(shot.Damage, std::round(shot.Angle * 1000)), at(rules.ShotSpeed, 0), 5);
        }
        for (const Pickup& pickup : world->Pickups()) {
            world->DrawLine(pickup, at(pickup.Radius, pickup.TimeLeft), static_cast<int>(pickup.Kind));
            world->DrawLine(at(me.Shield, me.FastReload), at(enemy.Shield, enemy.FastReload), 6);
        }
        world->DrawLine(at(me.Heading, enemy.Heading), at(std::round(me.AimError(enemy) * 1000) + 0.5, 0), 7);
        const ControlZone& zone = world->Zone();
        world->DrawLine(zone, zone.Next, zone.Holder + 1);
        world->DrawLine(at(zone.Radius, zone.TimeLeft), at(rules.ZonePeriod, rules.ZoneDrain), 8);
        world->DrawLine(at(rules.ChargeExponent, rules.RimDamage), at(rules.SideDamage, 0), 9);
    }
};

}  // namespace Client::Strategy
