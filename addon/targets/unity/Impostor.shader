// Impostors and their near meshes, for the Universal Render Pipeline. Written by Octaview.
// MIT licence: see LICENSE.txt.
Shader "Octaview/Impostor OCTAVIEW_REVISION"
{
    Properties
    {
        $properties
        [HideInInspector] [Toggle(_OV_MESH)] _OvMesh("Near Mesh", Float) = 0
        [HideInInspector] _OvCull("Cull", Float) = 0
    }

    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal": "14.0" }
        Tags
        {
            "RenderPipeline" = "UniversalPipeline"
            "RenderType" = "TransparentCutout"
            "Queue" = "AlphaTest"
            // Merging meshes would lose each impostor's own axes.
            "DisableBatching" = "True"
        }
        Cull [_OvCull]
        ZWrite On

        HLSLINCLUDE
        #pragma target 3.5
        #pragma vertex Vertex
        #pragma multi_compile_instancing
        #pragma multi_compile _ LOD_FADE_CROSSFADE
        #pragma shader_feature_local _OV_MESH
        ENDHLSL

        // The two passes whose modes end in Only are drawn by the deferred renderer as well.
        Pass
        {
            Name "Forward"
            Tags { "LightMode" = "UniversalForwardOnly" }

            HLSLPROGRAM
            #pragma fragment ForwardFragment
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _LIGHT_LAYERS
            #if UNITY_VERSION >= 60010000
            #pragma multi_compile _ _CLUSTER_LIGHT_LOOP
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_ATLAS
            #else
            #pragma multi_compile _ _FORWARD_PLUS
            #endif
            // Without this keyword, a build may strip every variant that has the next.
            #pragma multi_compile _ _ADDITIONAL_LIGHTS
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #pragma multi_compile_fragment _ _LIGHT_COOKIES
            #pragma multi_compile_fog
            #pragma instancing_options renderinglayer
            #include "ImpostorPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0

            HLSLPROGRAM
            #pragma fragment DepthFragment
            #pragma multi_compile _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #define OV_SHADOW_PASS
            #include "ImpostorPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthOnly"
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R

            HLSLPROGRAM
            #pragma fragment DepthFragment
            #include "ImpostorPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthNormals"
            Tags { "LightMode" = "DepthNormalsOnly" }

            HLSLPROGRAM
            #pragma fragment DepthNormalsFragment
            #pragma multi_compile_fragment _ _GBUFFER_NORMALS_OCT
            #include "ImpostorPasses.hlsl"
            ENDHLSL
        }
    }
}
