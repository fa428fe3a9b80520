<set><tiles><tile name="a" weight="1e300"/><tile name="é" symmetry="F" weight="1e-300"/></tiles><![CDATA[a note]]>
<neighbors><neighbor left="a" right="é"/><neighbor left="é 3" right="a"/><neighbor left="é 6" right="é 1"/></neighbors></set>
