// Written by Octaview with every bake, so make your changes in ImpostorBuilder.cs. MIT licence: see LICENSE.txt.
#if UNITY_EDITOR
using UnityEngine;

namespace Octaview.Impostor$identity
{
    static partial class ImpostorBuilder
    {
        const string Bake = "$bake";
        const string Name = $name;
        const string Menu = "Tools/Octaview/" + $menu_name;
        const string ShaderName = "$shader_name";
        const int Quality = $quality;
        const int AtlasSize = $size;
        const bool Packed = $packed;
        const float Radius = $radius;
        const float ScreenSize = $screen_size;
        static readonly Vector3 Center = new Vector3($center);
        static readonly Vector2[] Corners = { $corners };
        static readonly int[] Triangles = { $triangles };
        static readonly (string property, string file, bool srgb)[] Maps =
        {
            $maps
        };
    }
}
#endif
